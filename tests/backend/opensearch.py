"""Start OpenSearch nodes on loopback. The program is $OPENSEARCH, or `opensearch` on PATH."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from casekin.backend.elastic.server import Server


def ask(url, path, body=None, method=None):
    data = None if body is None else json.dumps(body).encode()
    headers = {"content-type": "application/json"}
    request = urllib.request.Request(f"{url}/{path}", data, headers, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        request, timeout=600
    ) as reply:
        return json.load(reply)


def delete_indices(url, prefix):
    """Through the product's own connection, which has the credentials of any server."""
    server = Server(url, None)
    for name in server.ask(lambda client: client.indices.get_mapping(index=f"{prefix}*")):
        server.ask(lambda client, name=name: client.indices.delete(index=name))
    server.close()


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


class Node:
    def __init__(self, folder, name, port, settings, java):
        program = shutil.which(os.environ.get("OPENSEARCH") or "opensearch")
        if not program:
            raise SystemExit(
                "opensearch is neither on PATH nor at $OPENSEARCH; see docs/cluster.md"
            )
        self.program, self.folder, self.java = Path(program), folder / name, java
        self.url = f"http://127.0.0.1:{port}"
        home = self.program.resolve().parent.parent
        (home / "plugins").mkdir(exist_ok=True)  # conda-forge's package leaves out empty folders
        shutil.copytree(home / "config", self.folder / "config")
        paths = {f"path.{part}": str(self.folder / part) for part in ("data", "logs")}
        own = {"node.name": name, "http.port": port, **paths}
        (self.folder / "config/opensearch.yml").write_text(json.dumps(settings | own))
        options = self.folder / "config/jvm.options"  # it would log inside the installation
        options.write_text("".join(line for line in options.open() if "logs/" not in line))
        # OpenSearch refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        for path in [self.folder, *self.folder.rglob("*")] if self.user else ():
            shutil.chown(path, self.user)

    def start(self):
        environment = {
            "PATH": os.pathsep.join([str(self.program.parent), os.environ["PATH"]]),
            "OPENSEARCH_PATH_CONF": str(self.folder / "config"),
            "OPENSEARCH_JAVA_OPTS": self.java,
            "OPENSEARCH_TMPDIR": str(self.folder),
        }
        if (java := self.program.parent.parent / "lib/jvm").is_dir():  # conda-forge's
            environment["OPENSEARCH_JAVA_HOME"] = str(java)
        with (self.folder / "output").open("ab") as log:
            self.process = subprocess.Popen(
                [self.program], env=environment, user=self.user, stdout=log, stderr=log, cwd="/"
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def wait(self, nodes):
        for _ in range(300):
            if self.process.poll() is not None:
                break
            with suppress(OSError):
                ask(self.url, f"_cluster/health?wait_for_nodes={nodes}&wait_for_status=green")
                return
            time.sleep(1)
        raise SystemExit((self.folder / "output").read_text()[-3000:])


@contextmanager
def cluster(size=1, heap="1g", brief=False):
    """A `brief` cluster ends before Java's optimising compiler would repay its work."""
    java = f"-Xms{heap} -Xmx{heap}" + (" -XX:TieredStopAtLevel=1" if brief else "")
    ports, names = free_ports(2 * size), [f"node{n}" for n in range(size)]
    shared = {
        "network.host": "127.0.0.1",
        "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in ports[size:]],
        "cluster.initial_cluster_manager_nodes": names,
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        os.chmod(scratch, 0o755)
        nodes = [
            Node(Path(scratch), name, ports[n], shared | {"transport.port": ports[size + n]}, java)
            for n, name in enumerate(names)
        ]
        for node in nodes:
            node.start()
            stack.callback(node.kill)
        for node in nodes:
            node.wait(size)
        yield nodes
