"""The state of the index and of a running scan."""

from dataclasses import asdict

from flask import Blueprint

from db.progress import running_scan
from db.status import read_status
from detector.record import Json
from detector.steps import CURRENT_VERSIONS
from web.arguments import whole_number
from web.state import state

routes = Blueprint("status", __name__)


@routes.get("/status")
def status() -> Json:
    return asdict(
        read_status(
            state().index.store,
            CURRENT_VERSIONS,
            state().index.count_verdicts(),
            limit=whole_number("limit", 200, 10**9),
        )
    )


@routes.get("/progress")
def progress() -> Json:
    scan = running_scan(state().index.store)
    return {"revision": state().revision(), "scan": scan and asdict(scan.progress)}
