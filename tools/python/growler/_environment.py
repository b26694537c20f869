"""The environment variables that lead AWS clients to Growler, and leave other services alone."""

import configparser
import importlib.util
import os
import re
from contextlib import suppress
from pathlib import Path

SERVED = ("AWS_ENDPOINT_URL_DYNAMODB", "AWS_ENDPOINT_URL_DYNAMODB_STREAMS")
PROFILE_VARIABLES = ("AWS_PROFILE", "AWS_DEFAULT_PROFILE")
FILES = {"AWS_CONFIG_FILE": "~/.aws/config", "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/credentials"}
DUMMY_KEYS = {
    "AWS_ACCESS_KEY_ID": "growler",
    "AWS_SECRET_ACCESS_KEY": "growler",
    "AWS_SESSION_TOKEN": None,
    "AWS_SECURITY_TOKEN": None,
}


def _first_of(*variables: str) -> str | None:
    return next(filter(None, map(os.environ.get, variables)), None)


def _profile() -> dict[str, str]:
    """The chosen profile's settings, and the blocks of its `services` section."""
    files = configparser.RawConfigParser(strict=False)
    for variable, default in FILES.items():
        with suppress(configparser.Error, UnicodeError):
            files.read(Path(os.environ.get(variable, default)).expanduser())

    def section(name: str) -> dict[str, str]:
        return dict(files[name]) if name in files else {}

    name = _first_of(*PROFILE_VARIABLES) or "default"
    settings = section(f"profile {name}") | section(name)
    return section(f"services {settings.get('services')}") | settings


def endpoints_in_variables() -> dict[str, str]:
    return {
        name: url for name, url in os.environ.items() if name.startswith("AWS_ENDPOINT_URL") and url
    }


def endpoints_in_profile() -> list[str]:
    text = "\n".join(f"{key} = {value}" for key, value in _profile().items())
    return re.findall(r"^\s*endpoint_url *= *(\S+)", text, re.MULTILINE)


def settings_for(url: str) -> dict[str, str | None]:
    """The variables to set, or with None to delete, so that DynamoDB's clients use `url`."""
    profile = _profile()
    others = [
        name for name, own in endpoints_in_variables().items() if name not in SERVED and own != url
    ]
    in_profile = endpoints_in_profile()
    region = _first_of("AWS_REGION", "AWS_DEFAULT_REGION") or profile.get("region", "us-east-1")
    unproxied = _first_of("no_proxy", "NO_PROXY")
    settings: dict[str, str | None] = {
        **dict.fromkeys(SERVED, url),
        "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
        # With either of these, SDKs refuse any endpoint but their own.
        "AWS_USE_FIPS_ENDPOINT": "false",
        "AWS_USE_DUALSTACK_ENDPOINT": "false",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_REGION": region,
        "AWS_DEFAULT_REGION": _first_of("AWS_DEFAULT_REGION") or region,
        "no_proxy": "*" if unproxied == "*" else ",".join(filter(None, [unproxied, "127.0.0.1"])),
    }
    # The endpoint of last resort keeps other services' requests on this machine. But it would
    # override a profile's, and moto's mocks only see requests that are addressed to AWS.
    if "AWS_ENDPOINT_URL" not in others and not in_profile and not _is_moto_installed():
        settings["AWS_ENDPOINT_URL"] = url
    # A stand-in for another service may check its keys. Growler takes any.
    if not others and not in_profile:
        settings |= DUMMY_KEYS | dict.fromkeys(PROFILE_VARIABLES) | dict.fromkeys(FILES, os.devnull)
    elif not _first_of("AWS_ACCESS_KEY_ID") and "aws_access_key_id" not in profile:
        settings |= DUMMY_KEYS
    return settings


def _is_moto_installed() -> bool:
    return importlib.util.find_spec("moto") is not None
