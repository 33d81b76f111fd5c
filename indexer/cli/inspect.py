"""`indexer inspect`: analyse files without an index."""

import sys
from collections import Counter
from pathlib import Path

import click

from detector import Detector, UnreadablePicture
from detector.record import Json
from detector.steps import ENGINES, Device, Engine
from indexer.cli.options import device_option, index_option, models_option, thorough_option
from indexer.cli.reporting import counted, harmless, say


@click.command("inspect")
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False), metavar="FILE...")
@click.option("--engine", type=click.Choice(ENGINES), default="neural", show_default=True)
@thorough_option
@device_option
@click.option("--silhouette", is_flag=True, help="The files are two-colour shapes. Needs no download.")
@click.option("--format", "form", type=click.Choice(["table", "jsonl"]), default="table", show_default=True)
@click.option(
    "--draw",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Save each picture there with its findings and its segments drawn on it. No file is overwritten.",
)
@index_option
@models_option
def inspect_command(
    files: tuple[str, ...],
    engine: Engine,
    thorough: bool | None,
    device: Device,
    silhouette: bool,
    form: str,
    draw: Path | None,
    index: Path | None,
    models: Path | None,
) -> None:
    """Analyse files and print what is found. No index is read or written."""
    from indexer.inspecting import inspect_file, save_drawing
    from search.picture import json_line

    if (silhouette or engine == "classic") and (thorough or device == "cuda"):
        raise click.UsageError("--thorough and --device cuda go with the neural engine.")
    detector = None
    if not silhouette:
        detector = Detector(
            engine, models=models, thorough=bool(thorough), device=device, keep_segments=bool(draw)
        )
        detector.prepare(say)
    unreadable = 0
    for file in files:
        try:
            inspection = inspect_file(file, detector)
        except UnreadablePicture as error:
            unreadable += 1
            say(f"{file}: {error}")
            continue
        if form == "jsonl":
            click.echo(json_line(inspection.record).encode())
        else:
            click.echo("\n".join(_table_lines(inspection.record)))
        if draw:
            say(f"Drawn in {save_drawing(inspection, draw)}")
    if unreadable == len(files):
        sys.exit(1)


def _table_lines(record: Json) -> list[str]:
    skin = record["skin"]
    facts = [f"{record['width']} × {record['height']}", record["presence"]]
    facts += [f"turned {record['turned']}°"] * bool(record["turned"])
    facts += [counted(len(record["faces"]), "face")] if record["faces"] else []
    facts += [counted(len(record["candidates"]), "candidate")] * bool(record["candidates"])
    facts += [f"skin {skin['share']:.0%}"] if skin else ["monochrome"] * bool(record["monochrome"])
    lines = [f"{harmless(record['path'])}: {', '.join(facts)}"]
    for person in record["people"]:
        box = " ".join(f"{value:5.0f}" for value in person["box"])
        lines.append(f"  person {person['id']:<3} box {box}  score {person['score']:.2f}")
        lines += [f"             {line}" for line in _body_lines(person)]
    if names := Counter(thing["name"] for thing in record["objects"]):
        lines.append(
            f"  objects    {', '.join(f'{name} × {n}' if n > 1 else name for name, n in names.items())}"
        )
    return lines


def _body_lines(person: Json) -> list[str]:
    """The words are given as the query terms that would find the person."""
    terms = [f"pose:{pose}" for pose in person["poses"]]
    terms += [f"{field}:{person[field]}" for field in ("shot", "view", "prominence") if person[field]]
    terms += [f"{part}-colour:{name}" for part, name in person["colours"].items() if name]
    facts = [counted(len(person[f"{noun}s"]), noun) for noun in ("joint", "segment") if person[f"{noun}s"]]
    if person["skin_share"] is not None:
        facts.append(f"skin {person['skin_share']:.0%}")
    if person["similarity"] is not None:
        facts.append(f"similarity {person['similarity']:.2f}")
    parts = [f"parts: {', '.join(person['parts'])}"] if person["parts"] else []
    return [line for line in (" ".join(terms), ", ".join(facts), *parts) if line]
