"""DynamoDB on your own machine, and a search for the races in your use of it."""

from ._endpoint import Endpoint
from ._race import Inconclusive, RaceError, Verdict, Violation, race

__all__ = ["Endpoint", "Inconclusive", "RaceError", "Verdict", "Violation", "race"]
