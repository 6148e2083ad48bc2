"""The part of the manual that holds for every env. `HeadEnv` appends it to each one's docstring."""

SHARED = """
## Arguments

None stands for the default. `env.unwrapped.settings` holds those in force.

| Argument | Meaning |
|---|---|
| `scenario` | A built-in name, a YAML file, a mapping, a photograph or panorama; or a list to draw from |
| `task` | What is sought: "posters", "objects", "find", "track", `module:name`, or a subclass of `Task` |
| `head` | Instead of the simulated one: a rig file, "emulated", an open `Head`, or a .mcap file to replay |
| `record` | A new .mcap file, for the first episode as a ROS 2 bag; later ones go to NAME.2.mcap and so on |
| `target` | A picture to find, a list of them, or a mapping from labels to pictures; a room hangs them up |
| `truth` | A file of surveyed target positions, which scores a real head's reports |
| `attention` | A built-in name, `module:name`, an attention, or a function from image to map |
| `profile`, `device` | "robust" or "paper"; where vision runs |
| `renderer` | "raster" or "bullet" |
| `observations` | The keys of the observation; the others are not computed |
| `resolution` | (width, height) of its pictures, or a mapping from their keys to that |
| `reward` | Weights that replace the defaults |
| `looks` | Find-v0 only: the budget of telephoto pictures |
| `max_steps` | The budget, after which the episode is truncated |
| `render_mode` | "rgb_array" or "human" |

## Observations

Pictures are uint8 (height, width, channels); recognition always has full frames, whatever their size.
Numbers are float32 in [−1, 1], angles are over π, and `fovsim.gaze.codes` names the columns and fields.

| Key | Holds |
|---|---|
| "left", "right", "tele" | A camera's picture, black while there is none |
| "saliency" | The attention's map, with its peak at 255 |
| "depth" | Semi-global stereo, in register with "left": 25 levels a metre along the axis, up to 10.2 m |
| "log_polar" | The left camera's full frame: log radius across, and angle down |
| "visited" | 255 where "left" shows a place that this episode has fixated |
| "candidates" | Ten rows of `CandidateColumn`, best first |
| "recognition" | `RecognitionField`: the verdict of the latest fixation |
| "pose" | Measured pan, tilt and yaw |
| "progress" | `ProgressField`: views left, steps left, reports |
| "optics" | `OpticsField`: the fields of view |
| "target", "spots" | Find-v0 and Track-v0 only: the sign that is sought; rows of `SpotColumn` |
| "action_mask" | `action_masks()`, as int8 zeros and ones |

"depth" is 0 where there is no match. In "log_polar" the radius runs from 2% to 100% of half the frame's
height, and the angle clockwise from the right.

## Rendering

The dashboard takes no exposure of its own, so a camera that the episode has not used is black. Where the
attention has no map of the view, the middle panel is bottom-up saliency.

## Reward

The sum of `info["reward_terms"]`. By default: `find` +1, once for each target; `false_report` −1; `fixation`
−0.02; `second` of robot time −0.002; `masked_action` −0.05. Without ground truth each report is a find.

## Episode end

Stopping terminates the episode, and `max_steps` truncates it. Finding the last target does neither.
Where the run is scored, `info` has `targets` and `is_success`: by default, all found and no false report.
"""
