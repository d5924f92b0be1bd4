"""Spares each run of the tests the import of PyTorch, which takes longer than most runs do.

`serve SOCKET` imports it once. Any other command line stands in for the interpreter: a worker is a
fork of the server, with this process's descriptors, folder and environment.
"""

import json
import os
import signal
import socket
import sys

DESCRIPTORS = [0, 1, 2, 3]


def become_worker(connection):
    _, descriptors, _, _ = socket.recv_fds(connection, 1, len(DESCRIPTORS))
    with connection, connection.makefile() as text:
        folder, environment, source = json.load(text)
    os.setpgid(0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, descriptor in zip(DESCRIPTORS, descriptors, strict=True):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.dont_write_bytecode = bool(environment.get("PYTHONDONTWRITEBYTECODE"))
    exec(source, {"__name__": "__main__"})


def serve(address):
    import gc

    gc.disable()
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ["SYMPY_CACHE_SIZE"] = "20000"
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # else to compile would start CUDA
    del sys.path[0]
    with socket.create_server(address, family=socket.AF_UNIX) as server:
        import torch

        torch.compile(torch.sin, backend="aot_eager", dynamic=True)(torch.ones(2, 3))
        torch._dynamo.reset()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        print("ready", flush=True)
        while True:
            connection, _ = server.accept()
            if os.fork() == 0:
                try:
                    become_worker(connection)
                finally:
                    os._exit(1)
            connection.close()


def stand_in(address, arguments):
    if arguments[0] != "-c" or "CONTROL_DESCRIPTOR" not in arguments[1]:
        os.execv(sys.executable, [sys.executable, *arguments])
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"."], DESCRIPTORS)
        connection.sendall(json.dumps([os.getcwd(), dict(os.environ), arguments[1]]).encode())


if sys.argv[1] == "serve":
    serve(sys.argv[2])
else:
    stand_in(sys.argv[1], sys.argv[2:])
