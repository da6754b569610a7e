import { CAPS } from "./caps.ts";
import { FOLDER } from "./folder.ts";

/**
 * Process 1 of every sandbox, in Python because each backend has that. It reads a job from stdin, runs it and prints
 * a report. The job cannot signal process 1, and when process 1 ends the kernel ends all the others.
 */
export const SUPERVISOR = `
import ctypes, faulthandler, json, os, resource, select, signal, stat, subprocess, sys, threading, time
from contextlib import suppress

MIB = 1024 * 1024
TICK = 0.05
PR_SET_DUMPABLE = 4

job = json.loads(sys.stdin.buffer.readline())
limits, folder = job["limits"], job["folder"]

def printable(data):
    return data.decode(errors="replace")
${CAPS}${FOLDER}
class Output:
    """Keeps the start and the end, where a program says what it is doing and how that went."""
    def __init__(self):
        self.head, self.tail, self.total = b"", b"", 0

    def add(self, data):
        half = limits["outputBytes"] // 2
        room = half - len(self.head)
        self.head += data[:room]
        self.tail = (self.tail + data[room:])[-half:]
        self.total += len(data)

    def text(self):
        cut = self.total - len(self.head) - len(self.tail)
        return printable(self.head + (b"\\n[%d bytes cut]\\n" % cut if cut else b"") + self.tail)

def watch(check, reasons, done):
    pause = TICK
    while not done.wait(pause):
        began = time.monotonic()
        try:
            reason = check()
        except Exception as error:
            reason = f"its use could not be measured: {error!r}"
        if reason:
            return reasons.append(reason)
        pause = max(TICK, min(time.monotonic() - began, 1))

def too_much_memory():
    if memory_in_use() > limits["memoryMiB"] * MIB:
        return f"it used more than {limits['memoryMiB']} MiB of memory"

def reap(pid):
    """Collects every process that has ended, orphans too, and returns the exit code of one."""
    code = None
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == pid:
                code = os.waitstatus_to_exitcode(ended[1])
    return 128 - code if code and code < 0 else code

def end_the_rest():
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()

def run():
    for name, text in job["files"].items():
        with open(f"{folder}/{name}", "wb") as file:
            file.write(text.encode())
    files, reasons, done, caps_at_start = Folder(), [], threading.Event(), own_caps()
    env = dict(PATH=job["path"], HOME=folder, TMPDIR=folder, USER="sandbox", LANG="C.UTF-8", PYTHONUNBUFFERED="1")
    # Before the job starts, which could otherwise use up the process cap first.
    for check in [files.excess] + [too_much_memory] * (job["caps"] == "rlimit"):
        threading.Thread(target=watch, args=(check, reasons, done), daemon=True).start()
    child = subprocess.Popen(
        job["argv"], cwd=folder, env=env, start_new_session=True, preexec_fn=apply_caps,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
    )

    stdout, stderr = Output(), Output()
    pipes = {child.stdout.fileno(): stdout, child.stderr.fileno(): stderr}
    ends_at = time.monotonic() + job["seconds"]
    while (code := reap(child.pid)) is None and not reasons:
        leave_if_starved(caps_at_start)
        for ready in select.select([0, *pipes], [], [], TICK if pipes else TICK / 10)[0]:
            data = os.read(ready, 65536)
            if ready == 0:
                reasons.append("the task ended")
            elif data:
                pipes[ready].add(data)
            else:
                del pipes[ready]
        if time.monotonic() > ends_at:
            reasons.append(f"it ran for more than {job['seconds']} s")
        if files.is_filling_disk():
            reasons.append(f"the disk has less than {limits['reserveMiB']} MiB free")
    done.set()
    end_the_rest()
    leave_if_starved(caps_at_start)
    for pipe, output in pipes.items():
        os.set_blocking(pipe, False)
        with suppress(BlockingIOError):
            while data := os.read(pipe, 65536):
                output.add(data)

    report = {"exit_code": code, "stdout": stdout.text(), "stderr": stderr.text()}
    if code is None:
        report["stopped"] = reasons[0]
    if job["kept"] and (notes := files.tidy()):
        report["tidied"] = notes
    return report

def why_not():
    if os.getpid() != 1:
        return "the sandbox has no process namespace of its own"
    # Keeps the job from tracing this process or opening its pipes.
    if ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0:
        return "the supervisor cannot be shielded from the code it runs"
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        return f"The workspace is not writable for user {os.getuid()}."
    return why_caps_fail()

# Process 1 receives only the signals it handles.
signal.signal(signal.SIGINT, signal.SIG_DFL)
refusal = why_not()
# Ends the sandbox even if this program is stuck and are-sim is gone.
faulthandler.dump_traceback_later(job["deadline"], exit=True)
print(json.dumps({"refused": refusal} if refusal else run()), flush=True)
os._exit(0)
`;
