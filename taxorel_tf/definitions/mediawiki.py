"""A polite client of MediaWiki's action API: it names its operator, and waits when told to."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from taxorel_tf.errors import TaxorelError

TITLES_PER_REQUEST = 50
_QUERY = {"action": "query", "format": "json", "formatversion": "2", "maxlag": "5"}
_ATTEMPTS = 4
_TIMEOUT_SECONDS = 30
_LONGEST_WAIT_SECONDS = 120
_BUSY_STATUSES = (429, 500, 502, 503, 504)
_BUSY_CODES = ("maxlag", "ratelimited")


class _PassingError(Exception):
    """A failure that may be over after `seconds`."""

    def __init__(self, reason: str, retry_after: str = "0") -> None:
        super().__init__(reason)
        self.seconds = 0.0
        with suppress(InvalidHeader):
            self.seconds = Retry().parse_retry_after(retry_after)


class MediaWiki:
    def __init__(self, url: str, *, contact: str) -> None:
        if not url.startswith(("https://", "http://")):
            raise TaxorelError(
                f"{url}: expected a wiki's API address, such as https://en.wikipedia.org/w/api.php"
            )
        if not (contact.strip() and contact.isascii() and contact.isprintable()):
            raise TaxorelError(
                f"{url}: give your own e-mail or web address, in ASCII, as the contact "
                f"(--wikipedia_contact), not {contact!r}"
            )
        self.url = url
        self.session = requests.Session()
        self.session.headers["User-Agent"] = f"taxorel/{version('taxorel-tf')} ({contact})"
        # Wikimedia may then answer a POST from its nearest replica, as it would a GET.
        self.session.headers["Promise-Non-Write-API-Action"] = "true"

    def query(self, titles: Sequence[str], options: Mapping[str, str]) -> list[dict[str, Any]]:
        """Every part of the answer about `titles`, following `continue` to the end."""
        request = {**_QUERY, **options, "titles": "|".join(titles)}
        parts = []
        positions: list[dict[str, str]] = [{}]
        while True:
            answer = self._ask_patiently(request | positions[-1])
            parts.append(answer["query"])
            if "continue" not in answer:
                return parts
            if answer["continue"] in positions:
                raise self.failure("the answer continues in a circle")
            positions.append(answer["continue"])

    def failure(self, reason: object) -> TaxorelError:
        return TaxorelError(f"{self.url}: could not get definitions: {reason}")

    def _ask_patiently(self, request: Mapping[str, str]) -> dict[str, Any]:
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return self._ask(request)
            except _PassingError as error:
                reason, seconds = str(error), max(error.seconds, 2**attempt)
            if seconds > _LONGEST_WAIT_SECONDS:
                raise self.failure(f"{reason}; try again in {seconds:.0f} s")
            if attempt < _ATTEMPTS:
                logging.getLogger(__name__).info("%s: %s; waiting %d s", self.url, reason, seconds)
                time.sleep(seconds)
        raise self.failure(f"{reason}, {_ATTEMPTS} times in a row; try again later")

    def _ask(self, request: Mapping[str, str]) -> dict[str, Any]:
        try:
            # Fifty titles may be too long for a URL, and a redirected POST would lose them.
            response = self.session.post(
                self.url, data=request, timeout=_TIMEOUT_SECONDS, allow_redirects=False
            )
        except (ValueError, requests.exceptions.SSLError) as error:
            raise self.failure(error) from error
        except requests.RequestException as error:
            raise _PassingError(f"no answer ({type(error).__name__})") from error
        status, retry_after = response.status_code, response.headers.get("Retry-After", "0")
        if status in _BUSY_STATUSES:
            raise _PassingError(f"HTTP {status}", retry_after)
        if response.is_redirect:
            raise self.failure(f"the address has moved to {response.headers['Location']}")
        if status != requests.codes.ok:
            raise self.failure(f"HTTP {status}")
        with suppress(requests.JSONDecodeError):
            match response.json():
                case {"error": {"code": code}} if code in _BUSY_CODES:
                    raise _PassingError(f"the server is busy ({code})", retry_after)
                case {"error": {"info": reason}}:
                    raise self.failure(reason)
                case {"warnings": {"query": {"warnings": str(warning)}}} if "extracts" in warning:
                    raise self.failure(f"the wiki needs the TextExtracts extension ({warning})")
                case {"query": dict()} as answer:
                    return answer
        raise self.failure("the answer is not that of a MediaWiki API")
