"""A cluster of network namespaces: "head" runs the coordinator, and "left" and "right" run sshd and slurmd.

Each has its own /run, /etc/hosts and /etc/passwd, so that no key or setting of this machine's is touched.
"""
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import eventually, write
from machines import Network
from spread import environment_of, running

NAMES = ["head", "left", "right", "spare"]


class Cluster:
    def __init__(self, network, folder):
        self.network, self.folder = network, folder
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("SLURM", "SALLOC", "SSH_"))}
        self.environment["SLURM_CONF"] = str(folder / "slurm.conf")
        self.head, self.left, self.right, self.spare = machines = [network.add(name) for name in NAMES]
        write(folder, "hosts", "127.0.0.1 localhost\n" + "".join(f"{m.address} {m.name}\n" for m in machines))
        others = re.sub(r"(?m)^root:.*\n", "", Path("/etc/passwd").read_text())
        write(folder, "passwd", f"root:*:0:0::{folder}:/bin/sh\n{others}")
        for machine in machines:
            machine.run("sh", "-ec", """
                mount --bind "$0/hosts" /etc/hosts
                mount --bind "$0/passwd" /etc/passwd
                mount -t tmpfs -o mode=755 none /run
                mkdir -m 755 /run/sshd""", folder)

    def start_sshd(self):
        keys = self.folder / ".ssh"
        keys.mkdir(mode=0o700)
        for name in ("host_key", "id_ed25519"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / name], check=True)
        shutil.copy(keys / "id_ed25519.pub", keys / "authorized_keys")
        write(keys, "known_hosts", "left,right,spare " + (keys / "host_key.pub").read_text())
        write(keys, "config", f"""
            Host alias
              HostName left
            Host keyless
              HostName left
              PubkeyAuthentication no
            Host unknown
              HostName {self.left.address}
            Host behind-unknown
              HostName right
              ProxyJump unknown
            Host *
              KexAlgorithms curve25519-sha256
            """).chmod(0o600)
        settings = write(self.folder, "sshd_config", f"""
            HostKey {keys}/host_key
            PermitRootLogin yes
            StrictModes no
            PidFile none
            """)
        for machine in (self.left, self.right, self.spare):
            machine.serve("/usr/sbin/sshd", "-D", "-e", "-f", settings, log=self.folder / "sshd.log")
            eventually(lambda: ":22 " in machine.run("ss", "-Hltn"), 30)

    def start_slurm(self):
        folder = self.folder
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        self.head.serve("/usr/sbin/munged", "--foreground", "--force", f"--socket={folder}/munge",
                        *(f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")),
                        log=folder / "munge.log")
        eventually((folder / "munge").exists, 30)
        write(folder, "cgroup.conf", "CgroupPlugin=cgroup/v1\n")
        write(folder, "slurm.conf", f"""
            ClusterName=test
            SlurmctldHost=head
            SlurmUser=root
            AuthInfo=socket={folder}/munge
            StateSaveLocation={folder}/state
            SlurmdSpoolDir={folder}/spool-%n
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/none
            SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU_Memory
            DefMemPerCPU=10
            MailProg=/bin/true
            SlurmdParameters=config_overrides
            SchedulerParameters=batch_sched_delay=0,sched_interval=1
            NodeName=left,right CPUs=2 RealMemory=1000
            PartitionName=both Nodes=left,right Default=YES
            PartitionName=one Nodes=left
            """)
        self.head.serve("/usr/sbin/slurmctld", "-D", log=folder / "slurmctld.log", env=self.environment)
        eventually(lambda: ":6817 " in self.head.run("ss", "-Hltn"), 30)
        for machine in (self.left, self.right):
            machine.serve("/usr/sbin/slurmd", "-D", log=folder / "slurmd.log", env=self.environment)
        eventually(lambda: self.slurm("sinfo", "-h", "-p", "both", "-o", "%t %D") == "idle 2", 60)

    def slurm(self, *command):
        return self.head.run(*command, env=self.environment).strip()

    def aggsim(self, *words, on=None, **options):
        return running(*words, on=on or self.head, env=self.environment, **options)

    def traced(self, model, *words):
        trace = model.with_suffix(".jsonl")
        with self.aggsim("run", model, "--json", "--trace", trace, *words) as run:
            return run.statistics(), trace.read_bytes()

    def hosts(self, *machines):
        """The process id of each host there, or anywhere, by name."""
        processes = [pid for machine in machines or self.network.machines for pid in machine.processes()]
        return {name: pid for pid in processes if (name := environment_of(pid).get("AGGSIM_HOST"))
                and not re.fullmatch(r"sh|timeout|", comm_of(pid))}

    def is_at_rest(self):
        """Whether no process of any run is left, be it a host, its shell or its watcher."""
        return not any("AGGSIM_HOST" in environment_of(pid) or comm_of(pid) in {"ssh", "srun", "salloc"}
                       for machine in self.network.machines for pid in machine.processes())

    @contextmanager
    def dropping(self, machine, packets=""):
        """The bridge drops all that goes to or from the machine, or as much as an nftables match says.

        Gives a function that counts the packets dropped."""
        hub = self.network.hub
        hub.run("nft", "-f", "-", input=f"""
            table bridge faults {{
              chain forward {{
                type filter hook forward priority 0
                iifname "to-{machine.name}" {packets} counter drop
                oifname "to-{machine.name}" {packets} counter drop
              }}
            }}""")
        try:
            yield lambda: sum(map(int, re.findall(r"packets (\d+)", hub.run("nft", "list", "ruleset"))))
        finally:
            hub.run("nft", "flush", "ruleset")
            for one in self.network.machines:
                one.run("ip", "neighbour", "flush", "all")


def comm_of(pid):
    try:
        return Path(f"/proc/{pid}/comm").read_text().strip()
    except OSError:
        return ""


@pytest.fixture(scope="session")
def machines():
    with tempfile.TemporaryDirectory(prefix="cluster-") as folder, Network() as network:
        cluster = Cluster(network, Path(folder))
        cluster.start_sshd()
        yield cluster


@pytest.fixture
def cluster(machines):
    """However a test's runs end, they must leave no process on any machine."""
    yield machines
    eventually(machines.is_at_rest, 15)


@pytest.fixture(scope="session")
def slurm_daemons(machines):
    try:
        machines.start_slurm()
    except Exception as error:
        logs = "".join(log.read_text() for log in machines.folder.glob("*.log"))
        raise RuntimeError(f"Slurm did not start:\n{logs}") from error


@pytest.fixture
def slurm(cluster, slurm_daemons):
    """Nor may they leave a job."""
    yield cluster
    eventually(lambda: cluster.slurm("squeue", "-h") == "", 30)
