"""Seeing what the extension asks of its child processes, inside Blender."""

import time
from contextlib import contextmanager
from importlib import import_module
from unittest import mock

EXTENSION = "bl_ext.user_default.vbgm"


def module(name):
    return import_module(f"{EXTENSION}.{name}")


def advance_until(steps, condition):
    while not condition(next(steps)[0]):
        time.sleep(0.02)


@contextmanager
def watched():
    """Gives the last job, with how many frames were `read`, and which were `rendered`."""
    gathering, seen = module("gathering"), {"read": 0, "rendered": [], "second Blender": False}
    ask_helper, ask_worker = gathering.ask_helper, gathering.ask_worker

    def helper(python, job, folder):
        if "movies" in job:
            seen["read"] += sum(len(movie["frames"]) for movie in job["movies"])
        else:
            seen.update(job)
        return ask_helper(python, job, folder)

    def worker(command, order, folder):
        seen.update({"rendered": [frame for frame, _ in order["frames"]], "second Blender": True})
        return ask_worker(command, order, folder)

    with mock.patch.multiple(gathering, ask_helper=helper, ask_worker=worker):
        yield seen


def what_is_sent(scene):
    """Start to score, and cancel once the edit has been looked at."""
    with watched() as seen:
        steps = module("scoring").score(scene, new_seed=False)
        advance_until(steps, lambda _: "timeline" in seen)
        steps.close()
    return seen
