"""The business steps of GS1's Core Business Vocabulary, by what they do to goods."""

SENDING = ("shipping", "departing", "consigning")
RECEIVING = ("receiving", "arriving", "accepting")
PASSING = ("departing", "arriving")
"""These also happen at the stops between a shipment's two ends."""
ENDING = ("retail_selling", "dispensing", "destroying")
VOIDING = "void_shipping"
_STAYING = (
    *("assembling", "collecting", "commissioning", "creating_class_instance", "cycle_counting", "decommissioning"),
    *("disassembling", "encoding", "entering_exiting", "holding", "inspecting", "installing", "killing", "loading"),
    *("other", "packing", "picking", "removing", "repackaging", "repairing", "replacing", "reserving", "sampling"),
    *("sensor_reporting", "staging_outbound", "stock_taking", "stocking", "storing", "transporting", "unloading"),
    "unpacking",
)
KNOWN = frozenset(("", *SENDING, *RECEIVING, *ENDING, VOIDING, *_STAYING))
