"""Chat requests to the user's endpoint, and to nowhere else."""

from typing import Any

import openai

from taxorel_tf.curation.second_opinion.answers import one_line
from taxorel_tf.curation.second_opinion.endpoint import KEY_VARIABLE, LanguageModel, read_key

_RETRIES = 3
# The library would add organisation, project and custom headers from OPENAI_* variables.
_SENT_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
}


class RequestError(Exception):
    """A request gave no reply. The message says why, and holds no key."""


class OutageError(RequestError):
    """The endpoint stayed busy or out of reach through every retry."""


class SetupError(RequestError):
    """The address, model or key is wrong, so every other request would fail too."""


class Client:
    def __init__(self, llm: LanguageModel) -> None:
        self._model, self._key = llm.model, read_key()
        self._takes_options = True
        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            # A proxy can read plain HTTP, but only passes HTTPS on.
            trust_env=llm.url.casefold().startswith("https:"),
            event_hooks={"request": [self._keep_own_headers]},
        )
        self._api = openai.OpenAI(
            base_url=llm.url, api_key="unused", max_retries=_RETRIES, http_client=transport
        )

    def close(self) -> None:
        self._api.close()

    def complete(self, instructions: str, message: str, schema: dict[str, Any]) -> str:
        """The model's reply. The library waits and retries as `Retry-After` tells it to."""
        try:
            return self._without_key(self._reply(instructions, message, schema).strip())
        except openai.APIConnectionError as error:
            cause = one_line(self._without_key(str(error.__cause__ or error)))
            raise OutageError(f"no connection ({cause})") from None
        except openai.APIStatusError as error:
            raise self._status_error(error) from None
        except (ValueError, LookupError, TypeError, AttributeError, openai.OpenAIError):
            raise RequestError("the reply is not a chat completion") from None

    def _reply(self, instructions: str, message: str, schema: dict[str, Any]) -> str:
        def send(**options: Any) -> str:
            completion = self._api.chat.completions.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": message},
                ],
                **options,
            )
            return completion.choices[0].message.content or ""

        if self._takes_options:
            form = {"name": "answers", "strict": True, "schema": schema}
            try:
                return send(
                    temperature=0, response_format={"type": "json_schema", "json_schema": form}
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError):
                pass  # Reasoning models refuse a temperature, and some hosts a schema.
        reply = send()
        self._takes_options = False
        return reply

    def _status_error(self, error: openai.APIStatusError) -> RequestError:
        status = error.status_code
        if status in (401, 403):  # whose text often quotes a part of the key
            state = "the key in {} was refused" if self._key else "set {} to the endpoint's key"
            return SetupError(f"HTTP {status}; {state.format(KEY_VARIABLE)}")
        if 300 <= status < 400:
            return SetupError(
                f"HTTP {status}; a redirect is not followed, so give the final address"
            )
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        reason = f"HTTP {status} ({one_line(self._without_key(str(said)))})"
        if status in (404, 405):
            return SetupError(f"{reason}; check the model's name, and that the address ends in /v1")
        is_outage = status in (402, 408, 429) or status >= 500
        return OutageError(reason) if is_outage else RequestError(reason)

    def _keep_own_headers(self, request: Any) -> None:
        for name in set(request.headers) - _SENT_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _without_key(self, text: str) -> str:
        # A key as short as "x" is a placeholder for a local server, and would garble the reply.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text
