"""Real servers for the tests: Kubernetes' control plane, and Slurm with two nodes."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support import ROOT, need, shared, until
from support.replay import addresses

KUBERNETES_BIN = ROOT / ".venv-kubernetes" / "bin"


class Daemons(ExitStack):
    """Stops what it started, in reverse, and removes their folder."""

    def __enter__(self):
        super().__enter__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="fj-")))
        self.folder.chmod(0o755)
        return self

    def start(self, *argv, name=None):
        log = self.enter_context((self.folder / f"{name or Path(argv[0]).name}.log").open("w"))
        process = subprocess.Popen(argv, cwd=self.folder, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)

    def run(self, line):
        subprocess.run(line, shell=True, cwd=self.folder, check=True, capture_output=True)


class Kubectl:
    def __init__(self, kubeconfig):
        self.kubeconfig = kubeconfig

    def __call__(self, *argv, input=None, check=True):
        command = [KUBERNETES_BIN / "kubectl", f"--kubeconfig={self.kubeconfig}", *argv]
        command.insert(1, f"--cache-dir={self.kubeconfig.parent / 'cache'}")
        result = subprocess.run(command, input=input, capture_output=True, text=True)
        assert result.returncode == 0 or not check, result.stderr
        return result.stdout

    def get(self, kinds, namespace):
        return json.loads(self("get", kinds, "-n", namespace, "-o", "json"))["items"]


@contextmanager
def kubernetes():
    need((KUBERNETES_BIN / "kube-apiserver").exists(), "Kubernetes' API server")
    definitions = [
        shared(f"data/crds/{name}.yaml")
        for name in (
            "argoproj.io_workflows",
            "kubeflow.org_tfjobs",
            "kubeflow.org_mpijobs",
            "sparkoperator.k8s.io_sparkapplications",
        )
    ]
    with Daemons() as daemons:
        folder, token = daemons.folder, secrets.token_hex(16)
        api, store, peer = (address.split(":")[1] for address in addresses(3))
        new = "openssl req -x509 -newkey rsa:2048 -nodes -days 2"
        leaf = f"{new} -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE"
        daemons.run(
            f"{new} -keyout ca.key -out ca.crt -subj /CN=ca -addext keyUsage=critical,keyCertSign"
        )
        daemons.run(
            f"{leaf} -keyout api.key -out api.crt -subj /CN=api -addext subjectAltName=IP:127.0.0.1"
        )
        daemons.run(f"{leaf} -keyout me.key -out me.crt -subj /O=system:masters/CN=me")
        (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
        credential = {
            "kind": "ExecCredential",
            "apiVersion": "client.authentication.k8s.io/v1",
            "status": {"token": token},
        }
        plugin = {"command": "echo", "args": [json.dumps(credential)], "interactiveMode": "Never"}
        users = {
            "token": {"token": token},
            "certificate": {"client-certificate": "me.crt", "client-key": "me.key"},
            "plugin": {"exec": {"apiVersion": credential["apiVersion"], **plugin}},
        }
        cluster = {"server": f"https://127.0.0.1:{api}", "certificate-authority": "ca.crt"}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "token",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": name, "user": user} for name, user in users.items()],
            "contexts": [
                {"name": name, "context": {"cluster": "test", "user": name}} for name in users
            ],
        }
        kubectl = Kubectl(folder / "kubeconfig")
        kubectl.kubeconfig.write_text(json.dumps(config))
        etcd = f"http://127.0.0.1:{store}"
        daemons.start(
            KUBERNETES_BIN / "etcd",
            *("--data-dir=etcd", f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
            f"--listen-peer-urls=http://127.0.0.1:{peer}",
        )
        daemons.start(
            KUBERNETES_BIN / "kube-apiserver",
            *(f"--etcd-servers={etcd}", f"--secure-port={api}", "--endpoint-reconciler-type=none"),
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
            *(
                "--tls-cert-file=api.crt",
                "--tls-private-key-file=api.key",
                "--client-ca-file=ca.crt",
            ),
            *("--token-auth-file=tokens", "--authorization-mode=RBAC", "--allow-privileged"),
            *("--service-account-key-file=api.key", "--service-account-signing-key-file=api.key"),
            *("--service-account-issuer=test", "--service-cluster-ip-range=10.96.0.0/24"),
        )
        until(lambda: kubectl("get", "--raw", "/readyz", check=False) == "ok", 180)
        daemons.start(
            KUBERNETES_BIN / "kube-controller-manager",
            *("--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false"),
            "--controllers=job,serviceaccount,garbagecollector",
        )
        yield kubectl, definitions


@contextmanager
def slurm():
    """Yields the path of slurm.conf."""
    need(all(map(shutil.which, ("munged", "slurmctld", "slurmd", "sbatch"))), "Slurm")
    alone = [name for _, name in socket.if_nameindex()] == ["lo"]
    need(os.geteuid() == 0 and alone, "root in a loopback-only network namespace, for Slurm,")
    with Daemons() as daemons:
        folder = daemons.folder
        daemons.run(
            "ip address replace 127.0.0.2/8 dev lo"
        )  # Slurm resolves nothing with one address.
        daemons.run("mkdir state n1 n2 && umask 077 && head -c 1024 /dev/urandom >key")
        settings = {
            "ClusterName": "test",
            "SlurmctldHost": "localhost(127.0.0.1)",
            "SlurmctldPort": 6817,
            "SlurmUser": "root",
            "AuthInfo": f"socket={folder}/socket",
            "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
            "StateSaveLocation": folder / "state",
            "SlurmdSpoolDir": folder / "%n",
            "SlurmctldPidFile": folder / "slurmctld.pid",
            "SlurmdPidFile": folder / "%n.pid",
            "ProctrackType": "proctrack/linuxproc",
            "TaskPlugin": "task/none",
            "MpiDefault": "none",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_Core_Memory",
            "DefMemPerCPU": 100,
            "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
            "ReturnToService": 2,
            "KillWait": 5,
            "MailProg": "/bin/true",
        }
        lines = [f"{name}={value}" for name, value in settings.items()]
        for node in (1, 2):
            place = f"NodeHostname=localhost NodeAddr=127.0.0.1 Port={6820 + node}"
            lines.append(f"NodeName=n{node} {place} CPUs=8 RealMemory=4000")
        lines.append("PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP\n")
        config = folder / "slurm.conf"
        config.write_text("\n".join(lines))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")  # None is used.
        files = [
            f"--{name}={folder}/{name.partition('-')[0]}"
            for name in ("socket", "key-file", "pid-file", "seed-file")
        ]
        daemons.start("munged", "--foreground", "--origin=127.0.0.1", *files)
        until((folder / "socket").exists)
        daemons.start("slurmctld", "-D", "-f", config)
        for node in ("n1", "n2"):
            daemons.start("slurmd", "-D", "-f", config, "-N", node, name=node)

        def ask(*argv):
            environment = {**os.environ, "SLURM_CONF": str(config)}
            return subprocess.run(
                argv, env=environment, capture_output=True, text=True
            ).stdout.strip()

        until(lambda: ask("sinfo", "-h", "-t", "idle", "-o", "%D") == "2", 60)
        try:
            yield config
        finally:
            ask("scancel", "--user=root")  # Only this server's jobs, all of them the tests' own.
            until(lambda: not ask("squeue", "-h"), 60)
