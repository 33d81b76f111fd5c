"""Learn what weight an outline's similarity deserves where the picture's evidence leaves it unsure.

    python -m training.silhouette.second_opinion DATA CACHE

CACHE is that of `training.presence`. This prints the weight and what it gains, and writes no weight, because
none has been worth using.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

from detector.findings import Box, Person
from detector.networks.body.network import BodyNetwork
from detector.networks.learned import Learned
from detector.networks.rescoring import rescored
from detector.silhouette import read_person
from devtools.datasets import Labelled
from training.presence import kept_examples, original


def similarities(scene: Labelled, shares: Box, network: BodyNetwork) -> list[float]:
    """Of the outline in a box: as the scan reads it, and without the joints' guidance."""
    image = original(scene)
    rgb, box = np.asarray(image), Box(*np.multiply(shares, image.size * 2))
    sight = network.sight(rgb, box)
    people = (Person(box, 0, joints, outline=sight.outline()) for joints in (sight.top_joints(), {}))
    return [read_person(rgb, person).similarity or 0 for person in people]


def main(data: Path, cache: Path) -> None:
    learned, network, rows = Learned.load(), BodyNetwork(1), []
    for scene, seen, gate in kept_examples(data, cache):
        evidence = seen.evidence(gate)
        found = learned.rules.apply(rescored(seen, gate, learned.rescorer), evidence, (1, 1))
        if found.presence == "unsure":
            rows.append(
                (bool(scene.people), evidence, *similarities(scene, found.candidates[0].box, network))
            )

    has_person, measured = np.array(rows)[:, 0], scale(np.array(rows)[:, 1:])
    print(f"{len(rows)} unsure pictures, {has_person.sum():.0f} with a person")
    print("Cross-validated area under the ROC curve, and the weights of the standardised inputs")
    options = {
        "evidence": [0],
        "similarity": [1],
        "both": [0, 1],
        "unguided similarity": [2],
        "both, unguided": [0, 2],
    }
    for name, columns in options.items():
        model, given = LogisticRegression(), measured[:, columns]
        odds = cross_val_predict(model, given, has_person, method="decision_function")
        weights = model.fit(given, has_person).coef_[0].round(2)
        print(f"  {name}: AUC {roc_auc_score(has_person, odds):.3f}, weights {weights}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
