// Poses to start from, on the editor's board of 100 by 100.

const SIDE = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle"];

const named = (names, values) => names.map((name, at) => [name, values.slice(2 * at, 2 * at + 2)]);

/** x and y of the head's top and the neck, then of each side as in `SIDE`. The right side defaults to the left's reflection. */
const pose = (head, left, right = left.map((value, at) => (at % 2 ? value : 100 - value))) =>
  Object.fromEntries([
    ...named(["head_top", "neck"], head),
    ...named(SIDE.map((joint) => `left_${joint}`), left),
    ...named(SIDE.map((joint) => `right_${joint}`), right),
  ]);

export const PRESETS = {
  Standing: pose([50, 10, 50, 23], [59, 27, 63, 41, 65, 54, 55, 53, 56, 72, 57, 91]),
  "Arms raised": pose([50, 15, 50, 28], [59, 31, 68, 20, 73, 7, 55, 57, 57, 75, 58, 93]),
  "Arms out": pose([50, 10, 50, 23], [59, 27, 73, 27, 87, 26, 55, 53, 58, 72, 60, 91]),
  "Hands on hips": pose([50, 10, 50, 23], [59, 27, 70, 38, 62, 48, 55, 53, 58, 72, 60, 91]),
  Waving: pose([50, 10, 50, 23], [59, 27, 63, 41, 65, 54, 55, 53, 56, 72, 57, 91], [41, 27, 28, 26, 25, 12, 45, 53, 44, 72, 43, 91]),
  Running: pose([60, 12, 55, 24], [58, 30, 66, 41, 78, 35, 50, 54, 40, 71, 22, 73], [49, 28, 36, 34, 38, 47, 45, 53, 63, 65, 61, 85]),
  Sitting: pose([41, 16, 39, 30], [43, 34, 48, 48, 62, 52, 42, 61, 66, 62, 67, 84], [35, 35, 35, 50, 49, 56, 35, 63, 59, 67, 58, 88]),
  Crouching: pose([59, 24, 52, 37], [55, 42, 64, 53, 76, 58, 39, 66, 61, 63, 53, 83], [46, 40, 48, 55, 62, 57, 32, 68, 53, 69, 43, 86]),
  Bending: pose([81, 42, 68, 37], [66, 42, 70, 56, 73, 69, 41, 49, 46, 68, 43, 88], [61, 35, 60, 51, 63, 65, 35, 46, 38, 67, 34, 88]),
  Lying: pose([7, 52, 20, 54], [25, 48, 38, 45, 50, 44, 51, 52, 71, 49, 91, 53], [24, 61, 37, 64, 50, 66, 51, 59, 71, 59, 92, 61]),
};
