"""All that the author of a scheduler filter or weigher may import.

A package offers one as an entry point in `skerry.scheduler_filters` or `skerry.scheduler_weighers`.
"""

from skerry.placement.capacity import Measure, Space
from skerry.placement.filters import Filter
from skerry.placement.terms import Candidate, Demand, Objection
from skerry.placement.weighers import Weigher

__all__ = ["Candidate", "Demand", "Filter", "Measure", "Objection", "Space", "Weigher"]
