"""The manifest audit as an ARE scenario, for the benchmark. It takes are-run's flags and reads CLAUDE_AGENTS_DIR."""
import json
import math
import os
import resource
import sys
from pathlib import Path

from are.simulation.apps.agent_user_interface import AgentUserInterface
from are.simulation.apps.sandbox_file_system import SandboxLocalFileSystem
from are.simulation.main import main
from are.simulation.scenarios.scenario import Scenario, ScenarioValidationResult
from are.simulation.scenarios.utils.registry import register_scenario
from are.simulation.scenarios.utils.validation_utils import get_last_message_from_agent
from are.simulation.types import EventRegisterer

TASK = "Read every manifest in `agents/`. Report each one's name, role, tools, model and governance problems."
FILES = sorted(Path(os.environ["CLAUDE_AGENTS_DIR"]).glob("*.md"))
verdicts = []


@register_scenario("scenario_claude_agent_manifests")
class ManifestAudit(Scenario):
    start_time: float | None = 0

    def init_and_populate_apps(self, *args, **kwargs):
        sandbox = SandboxLocalFileSystem(sandbox_dir=kwargs.get("sandbox_dir"))
        sandbox.makedirs("agents", exist_ok=True)
        for file in FILES:
            sandbox.write_bytes(f"agents/{file.name}", file.read_bytes())
        self.apps = [sandbox, AgentUserInterface()]

    def build_events_flow(self):
        chat = self.get_typed_app(AgentUserInterface)
        with EventRegisterer.capture_mode():
            self.events = [chat.send_message_to_agent(content=TASK).depends_on(None, delay_seconds=0)]

    def validate(self, env):
        report = get_last_message_from_agent(env) or ""
        verdicts.append(sum(f"{file.stem}:" in report for file in FILES) >= math.ceil(len(FILES) * 4 / 5))
        return ScenarioValidationResult(verdicts[-1])


main([*sys.argv[1:], "--log-level", "ERROR"], standalone_mode=False)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps({"rss_mb": peak / (2**20 if sys.platform == "darwin" else 2**10)}))
sys.exit(0 if verdicts == [True] else 1)
