"""The forms of an upload: where it goes, and which field holds which part of a note."""

from typing import Any

from django import forms

from memconsole.access.pages import refusals_on
from memconsole.files.formats.mapping import PARTS, DateOrder, FieldMap
from memconsole.loading.load import Loaded
from memconsole.store import spaces
from memconsole.store.models import Space

NO_FIELD = "(none)"
FIELDS_OFFERED = 200
CHOSEN = ("title", *PARTS)


class ImportForm(forms.Form):
    text_field = forms.CharField(required=False, label="Text")
    date_order = forms.ChoiceField(
        required=False,
        label="A date such as 03/04/2026",
        choices=[("", "As the other dates show"), (DateOrder.DAY_FIRST, "3 April"), (DateOrder.MONTH_FIRST, "March 4")],
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for part in CHOSEN:
            label = "Original id" if part == "id" else part.capitalize()
            self.fields[f"{part}_field"] = forms.CharField(required=False, label=label, widget=forms.Select)

    @property
    def mapping(self) -> FieldMap:
        given = {part: self.cleaned_data[f"{part}_field"] for part in CHOSEN}
        named = {part: "" if name == NO_FIELD else name or None for part, name in given.items()}
        order = self.cleaned_data["date_order"]
        text = FieldMap.of(self.cleaned_data["text_field"]).text
        return FieldMap(text, **named, date_order=DateOrder(order) if order else None)

    def offer(self, reading: Loaded) -> list[forms.BoundField]:
        """The mapping's inputs, with the files' fields to choose from. None, if the files have no fields."""
        present = list(dict.fromkeys(name for parsed in reading.parsed for name in parsed.fields))[:FIELDS_OFFERED]
        found = {part: name for parsed in reversed(reading.parsed) for part, name in parsed.mapping.named().items()}
        self.fields["text_field"].widget.attrs["placeholder"] = found.get("text", "")
        self["text_field"].help_text = f"One field, or several with commas: {', '.join(present)}"
        for part in CHOSEN:
            usual = f"Automatic ({found[part]})" if part in found and not self[f"{part}_field"].data else "Automatic"
            choices = [("", usual), (NO_FIELD, "No field"), *((name, name) for name in present)]
            self.fields[f"{part}_field"].widget.choices = choices
        names = [f"{part}_field" for part in ("text", *CHOSEN)]
        return [self[name] for name in (*names, "date_order")] if present or reading.refused else []


class NewSpaceForm(ImportForm):
    name = forms.CharField(help_text="One space holds one agent's or one user's memory.")

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        with refusals_on(self, "name"):
            spaces.check_name(name)
        if not self.errors and Space.objects.filter(name=name).exists():
            self.add_error("name", f"There is already a space named {name}.")
        return name
