"""Plays call sequences on ARE's own apps. Reads jobs as JSON from stdin, and writes their outcomes to stdout."""

import dataclasses
import datetime
import enum
import importlib
import json
import sys
import time


class Clock:
    now = 0.0

    def time(self):
        return self.now


def plain(value):
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, datetime.datetime):
        return value.strftime("%Y-%m-%d %H:%M:%S")
    return list(value)


def snapshot(value):
    return json.loads(json.dumps(value, default=plain))


def resolve(value, made):
    if isinstance(value, list):
        return [resolve(item, made) for item in value]
    if isinstance(value, dict) and "madeId" in value:
        return made[value["madeId"] % len(made)] if made else "none"
    return value


def play(job, clock):
    clock.now = float(job["startTime"])
    app = getattr(importlib.import_module("are.simulation.apps." + job["module"]), job["className"])()
    app.register_time_manager(clock)
    app.load_state(job["state"])
    outcomes, made = [], []
    for call in job["calls"]:
        clock.now += job["stepSeconds"]
        args = {name: resolve(value, made) for name, value in call["args"].items()}
        for name in job["floats"]:
            if isinstance(args.get(name), int):
                args[name] = float(args[name])
        try:
            result = snapshot(getattr(app, call["tool"])(**args))
        except Exception as error:
            outcomes.append({"error": repr(error)})
            continue
        outcomes.append({"result": result})
        if isinstance(result, str) and len(result) == 32 and result.isalnum() and result not in made:
            made.append(result)
    return {"outcomes": outcomes, "state": snapshot(app.get_state())}


jobs = json.load(sys.stdin)
output, sys.stdout = sys.stdout, sys.stderr
importlib.import_module("are.simulation.apps." + jobs[0]["module"])
clock = Clock()
# Some of ARE's records take their time from the host.
time.time = clock.time
json.dump([play(job, clock) for job in jobs], output)
