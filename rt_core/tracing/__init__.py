"""A company's own shipment records, read and traced. No game or model is involved."""

from rt_core.tracing.analysis.gaps import Gap, find_gaps
from rt_core.tracing.analysis.lookalikes import Lookalike
from rt_core.tracing.analysis.trail import Stock, Trail, trace
from rt_core.tracing.ledger import Ledger
from rt_core.tracing.reading import read_records
from rt_core.tracing.units import format_quantity

__all__ = ["Gap", "Ledger", "Lookalike", "Stock", "Trail", "find_gaps", "format_quantity", "read_records", "trace"]
