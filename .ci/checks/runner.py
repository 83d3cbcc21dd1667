"""A stand-in for GitHub's runner. It runs the steps of a job, and those of action.yml where the job uses cassette.

It knows only the keys, conditions and expressions that our workflows use, and stops at any other.
"""
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from examples import ROOT

Step = dict[str, Any]
ACTION: dict[str, Any] = yaml.safe_load((ROOT / "action.yml").read_text())
# The manual's placeholder for the repository that hosts the action.
REPOSITORY: str = "OWNER/cassette"
STEP_KEYS: set[str] = {"name", "id", "if", "uses", "with", "env", "run", "shell", "working-directory"}


def expand(text: str, context: dict[str, str]) -> str:
    def value(expression: re.Match[str]) -> str:
        name = expression[1]
        # An output that no step has set is empty.
        return context.get(name, "") if name.startswith("steps.") else context[name]
    return re.sub(r"\$\{\{ (.*?) \}\}", value, text)


@dataclass
class Job:
    """One run of a job in a folder that is already checked out."""
    workspace: Path
    # The runner's temporary folder.
    scratch: Path
    server_url: str
    path: str = os.environ["PATH"]
    summary: str = ""
    log: str = ""
    # The names of the steps that failed.
    failed: list[str] = field(default_factory=list)
    # What expressions can name. Each step adds its outputs.
    context: dict[str, str] = field(default_factory=lambda: {
        "github.base_ref": "main", "github.token": "made-up", "secrets.API_TOKEN": "made-up-token"})

    def run(self, steps: list[Step]) -> "Job":
        self.failed = self.run_steps(steps, self.context, variables={})
        return self

    def run_steps(self, steps: list[Step], context: dict[str, str], variables: dict[str, str]) -> list[str]:
        failed: list[str] = []
        for step in steps:
            assert step.keys() <= STEP_KEYS, f"this runner does not know each key of {step}"
            conditions = {
                None: not failed,
                "inputs.command != ''": not failed and context.get("inputs.command") != "",
                "${{ !cancelled() }}": True}
            if step.get("uses", "").startswith("actions/checkout@") or not conditions[step.get("if")]:
                continue
            own_variables = {name: expand(value, context) for name, value in step.get("env", {}).items()}
            perform = self.run_action if "uses" in step else self.run_script
            has_passed, outputs = perform(step, context, variables | own_variables)
            context.update({f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()})
            if not has_passed:
                failed.append(step["name"])
        return failed

    def run_action(self, step: Step, context: dict[str, str], variables: dict[str, str]) -> tuple[bool, dict[str, str]]:
        assert step["uses"].startswith(f"{REPOSITORY}@") and step["with"].keys() <= ACTION["inputs"].keys()
        inner = {"github.action_repository": REPOSITORY}
        for name, declared in ACTION["inputs"].items():
            inner[f"inputs.{name}"] = expand(step["with"].get(name, declared["default"]), context)
        failed = self.run_steps(ACTION["runs"]["steps"], inner, variables | {"GITHUB_ACTION_PATH": str(ROOT)})
        return not failed, {name: expand(output["value"], inner) for name, output in ACTION["outputs"].items()}

    def run_script(self, step: Step, context: dict[str, str], variables: dict[str, str]) -> tuple[bool, dict[str, str]]:
        assert "${{" not in step["run"], "a value must reach a script through a variable"
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        files = {name: folder / name for name in ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"]}
        for file in files.values():
            file.touch()
        variables = variables | {name: str(file) for name, file in files.items()}
        variables.update(
            PATH=self.path, RUNNER_TEMP=str(self.scratch), GITHUB_ACTIONS="true", GITHUB_SERVER_URL=self.server_url,
            GITHUB_WORKSPACE=str(self.workspace), GITHUB_BASE_REF=self.context["github.base_ref"])
        shell = {None: ["bash", "-e"], "bash": ["bash", "-eo", "pipefail"]}[step.get("shell")]
        done = subprocess.run(
            [*shell, "-c", step["run"]], cwd=self.workspace / expand(step.get("working-directory", "."), context),
            env=os.environ | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)

        self.log += done.stdout
        self.summary += files["GITHUB_STEP_SUMMARY"].read_text()
        self.path = ":".join([*files["GITHUB_PATH"].read_text().splitlines(), self.path])
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        return done.returncode == 0, outputs
