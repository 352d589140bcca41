"""An EPCIS event, as far as a trace needs it. Its fields are those of EPCIS 2.0's JSON."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel

from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.units import unit_of

TRACED = ("ObjectEvent", "AggregationEvent", "TransactionEvent", "TransformationEvent", "QuantityEvent")
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _word(term: str) -> str:
    """A term of GS1's vocabulary is the same bare, as a URN and as a URL. Another's keeps its prefix."""
    return re.sub(r"^(urn:epcglobal:cbv:\w+:|(https://ref\.gs1\.org/cbv/|cbv:)\w+-)", "", term.strip()).lower()


Word = Annotated[str, AfterValidator(_word)]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False, coerce_numbers_to_str=True)


class Quantity(_Part):
    epc_class: Name
    quantity: float | None = Field(None, ge=0)
    uom: str = ""


class Place(_Part):
    id: str = ""


class End(_Part):
    type: Word = "location"
    id: Name = Field(validation_alias=AliasChoices("source", "destination"))


class Declaration(_Part):
    corrective: list[str] = Field([], alias="correctiveEventIDs")


class Thing(NamedTuple):
    name: str
    quantity: float | None
    unit: str


class Event(_Part):
    type: str
    event_time: Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]
    id: str = Field("", alias="eventID")
    error_declaration: Declaration | None = None
    action: Literal["ADD", "OBSERVE", "DELETE", ""] = ""
    biz_step: Word = ""
    read_point: Place = Place()
    biz_location: Place = Place()
    source_list: list[End] = []
    destination_list: list[End] = []
    biz_transaction_list: list[dict[str, Any]] = []
    parent: str = Field("", alias="parentID")
    transformation: str = Field("", alias="transformationID")
    epcs: list[Name] = Field([], validation_alias=AliasChoices("epcList", "childEPCs"))
    quantities: list[Quantity] = Field([], validation_alias=AliasChoices("quantityList", "childQuantityList"))
    input_epcs: list[Name] = Field([], alias="inputEPCList")
    input_quantity_list: list[Quantity] = []
    output_epcs: list[Name] = Field([], alias="outputEPCList")
    output_quantity_list: list[Quantity] = []
    ilmd: dict[str, Any] = {}

    @property
    def things(self) -> list[Thing]:
        """A container's children, a transformation's inputs, or the objects."""
        return _things(self.epcs + self.input_epcs, self.quantities + self.input_quantity_list)

    @property
    def outputs(self) -> list[Thing]:
        return _things(self.output_epcs, self.output_quantity_list)

    @property
    def site(self) -> str:
        return self.biz_location.id.strip() or self.read_point.id.strip()

    @property
    def batch(self) -> str:
        """The lot number of what it makes."""
        return str(self.ilmd.get("cbvmda:lotNumber") or self.ilmd.get("lotNumber") or "").strip()

    @property
    def papers(self) -> list[str]:
        """The orders and invoices that it belongs to."""
        return sorted(str(each.get("bizTransaction")) for each in self.biz_transaction_list)

    def content(self) -> str:
        """The same for one event in any syntax, with or without its id and an error declaration."""
        ends = [
            sorted((end.type, key_of(end.id)) for end in each) for each in (self.source_list, self.destination_list)
        ]
        goods = [sorted(repr((key_of(name), *rest)) for name, *rest in each) for each in (self.things, self.outputs)]
        places = [key_of(name) for name in (self.read_point.id, self.biz_location.id, self.parent)]
        what = self.type, self.event_time.timestamp(), self.action, self.biz_step, self.transformation
        return repr((what, places, ends, goods, self.papers))


def _things(serials: list[str], classes: list[Quantity]) -> list[Thing]:
    counted = (Thing(each.epc_class, each.quantity, unit_of(each.uom)) for each in classes)
    return [*(Thing(name, 1.0, "") for name in serials), *counted]
