"""The way to verdicts that a page of release 0.2 kept in the browser.

That page stored a bare list of verdicts, under a key that only the page itself holds. So a new
page that replaces it takes over the key, and the findings that the list refers to.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

_DATA = re.compile(r'<script id="data" type="application/json">(.*?)</script>', re.DOTALL)


def earlier_draft(page: Path) -> dict[str, Any] | None:
    """The storage key and the entries of such a page, or of one that it has since replaced."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if found := _DATA.search(page.read_text("utf-8")):
            data = json.loads(found[1])
            if "review" not in data:
                return data["earlierDraft"]
            entries = [{"finding": entry["finding"]} for entry in data["entries"]]
            return {"review": data["review"], "name": data["changesName"], "entries": entries}
    return None
