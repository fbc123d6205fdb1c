"""The hosted app with an audit hook: python instrumented_server.py PORT HOST. File writes and outbound
connections are logged and blocked. A script that contains SABOTAGE triggers exceptions that quote it."""

import gc
import os
import sys
import time
from collections import Counter
from pathlib import Path
from threading import Thread

from streamlit.runtime.memory_media_file_storage import MemoryFile
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from mpaa_core import Rater, Script
from mpaa_core.app.server import launch_server
from mpaa_core.app.storage.encryption import get_secret_path, load_secret
from mpaa_core.app.workspace import Workspace, parsing
from mpaa_core.drafts.checklist import Checklist
from mpaa_core.figures import scene_table
from mpaa_core.profanity.normalization import find_hits

OUTBOUND_EVENTS = {
    "socket.connect",
    "socket.sendto",
    "socket.getaddrinfo",
    "socket.gethostbyname",
    "subprocess.Popen",
}
TEXT_HOLDERS = {Workspace, Script, Rater, UploadedFileRec, MemoryFile}


def audit_event(event, arguments):
    opens_file = event == "open" and not isinstance(arguments[0], int) and arguments[0] != os.devnull
    writes = opens_file and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or (event in OUTBOUND_EVENTS and arguments[0] != "0.0.0.0"):
        print(f"FORBIDDEN {event} {arguments}", flush=True)
        raise PermissionError(event)


def inject_failure(owner, name, get_text):
    original = getattr(owner, name)

    def call_or_fail(*arguments, **options):
        if "SABOTAGE" in (text := str(get_text(*arguments))):
            raise RuntimeError("while failing") from KeyError(text)
        return original(*arguments, **options)

    setattr(owner, name, call_or_fail)


def count_live_objects():
    """When a file named census appears, count the objects that hold script text, without a collection."""
    while True:
        time.sleep(0.2)
        if Path("census").exists():
            Path("census").unlink()
            counts = Counter(
                type(each).__name__
                for each in gc.get_objects()
                if type(each) in TEXT_HOLDERS and getattr(each, "mimetype", "") != "image/svg+xml"
            )
            counts += Counter(words=find_hits.cache_info().currsize)
            print(f"CENSUS {dict(counts)}", flush=True)


inject_failure(parsing, "read_text", lambda text: text)  # in a page
inject_failure(
    Workspace, "remove_draft", lambda workspace, draft_id: workspace.drafts.get(draft_id).script
)  # in a callback
inject_failure(scene_table, "render_scene_csv", lambda assessment: assessment.script)  # in a download
inject_failure(Checklist, "get_plan", lambda checklist, *_: checklist.revision.script)  # in the background
Thread(target=count_live_objects, daemon=True).start()
os.environ |= {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1", "STREAMLIT_LOGGER_LEVEL": "debug"}
sys.dont_write_bytecode = True
load_secret(get_secret_path())  # the one file that the server creates
sys.addaudithook(audit_event)
launch_server(int(sys.argv[1]), open_browser=False, host=sys.argv[2])
