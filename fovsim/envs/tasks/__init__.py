"""What is sought, and how it is scored."""

from fovsim.envs.observations import numbers
from fovsim.envs.tasks.base import Task
from fovsim.envs.tasks.referees import Referee, ShareReferee

__all__ = ["Referee", "ShareReferee", "Task", "numbers"]
