"""A real Kubernetes control plane, and a namespace in it for each test."""

import json
import os
from importlib.util import find_spec

import pytest
from support import daemons, need, until
from support.clouds import IMAGE

import fluentjobs as fj


@pytest.fixture(scope="module")
def control_plane():
    need(find_spec("kubernetes"), "the kubernetes package")
    with daemons.kubernetes() as started:
        yield started


class Space:
    """One test's namespace."""

    def __init__(self, kubectl):
        self.kubectl, self.name = kubectl, f"t{os.urandom(4).hex()}"
        self.backend = fj.Kubernetes(kubeconfig=kubectl.kubeconfig, namespace=self.name)
        kubectl("create", "namespace", self.name)
        until(lambda: self.get("serviceaccounts"), 120)

    def get(self, kinds):
        return self.kubectl.get(kinds, self.name)

    def pods(self, count):
        def pending():
            pods = [pod for pod in self.get("pods") if pod["status"]["phase"] == "Pending"]
            return len(pods) == count and sorted(pods, key=lambda pod: pod["metadata"]["name"])

        return until(pending, 60)

    def report(self, thing, **status):
        kind, name = thing["kind"].lower(), thing["metadata"]["name"]
        patch = json.dumps({"status": status})
        self.kubectl(
            "patch",
            kind,
            name,
            "-n",
            self.name,
            "--subresource=status",
            "--type=merge",
            "-p",
            patch,
        )

    def container(self, pod, phase, **state):
        status = {"name": "main", "image": IMAGE, "imageID": "", "ready": False, "restartCount": 0}
        self.report(pod, phase=phase, containerStatuses=[{**status, "state": state}])

    def end(self, pod, code):
        self.container(pod, "Failed" if code else "Succeeded", terminated={"exitCode": code})


@pytest.fixture
def space(control_plane):
    return Space(control_plane[0])


@pytest.fixture
def operators(control_plane):
    kubectl, definitions = control_plane
    if not kubectl("get", "crd", "-o", "name"):
        kubectl("create", *(f"--filename={file}" for file in definitions))
        established = '{.items[*].status.conditions[?(@.type=="Established")].status}'
        ask = ("get", "crd", "-o", f"jsonpath={established}")
        until(lambda: kubectl(*ask, check=False) == " ".join(["True"] * len(definitions)), 180)
