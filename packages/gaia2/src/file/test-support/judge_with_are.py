"""Prints ARE's verdict on each trace in a folder, as JSON by file name."""

import functools
import json
import pathlib
import sys

import jinja2
from are.simulation.data_handler.importer import JsonScenarioImporter
from are.simulation.environment import Environment
from are.simulation.scenarios.scenario_imported_from_json.utils import preprocess_scenario
from are.simulation.types import EventLog
from are.simulation.validation.configs import GraphPerEventJudgeConfig


def no_model(*_args, **_kwargs):
    raise AssertionError("these traces are meant to be judged without a model")


def judge(path):
    scenario, log, _ = JsonScenarioImporter().import_from_json_to_benchmark(path.read_text())
    preprocess_scenario(scenario, GraphPerEventJudgeConfig(engine=no_model), offline_validation=True)
    world = Environment()
    world.event_log = EventLog.from_list_view(log)
    result = scenario.validate(world)
    return path.stem, repr(result.exception) if result.exception else result.success


# Each new judge compiles the same thousands of prompts, which would be nearly all of this script's time.
jinja2.Environment.compile = functools.cache(jinja2.Environment.compile)
print(json.dumps(dict(map(judge, pathlib.Path(sys.argv[1]).glob("*.json")))))
