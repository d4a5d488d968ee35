"""The form in which a person writes or edits a probe."""

from typing import Any

from django import forms

from memconsole.core.errors import InvalidInput
from memconsole.probes.editing import Content
from memconsole.probes.models import Probe, ProbeKind
from memconsole.store.models.choices import choices
from memconsole.text.split import Claim


def _lines(rows: int, **options: Any) -> forms.CharField:
    return forms.CharField(widget=forms.Textarea(attrs={"rows": rows}), **options)


class ProbeForm(forms.Form):
    questions = _lines(3, label="Question", help_text="One wording a line. Each must pass.")
    claims = _lines(
        3,
        required=False,
        label="Recall must say",
        help_text="One claim a line. For a multi-hop probe, one for each hop.",
    )
    context = forms.CharField(
        required=False, label="In the context of", help_text="A heading or subject that the claims need, if any."
    )
    answer = forms.CharField(required=False, label="Expected answer")
    fails_if = forms.CharField(
        required=False,
        label="Must not say",
        help_text="A statement that recall must not return. For a situation, a wrong answer.",
    )
    kind = forms.ChoiceField(
        choices=choices(ProbeKind), help_text="An abstention passes only if recall returns nothing."
    )

    content: Content

    def __init__(self, data: Any, probe: Probe | None = None, initial: dict[str, Any] | None = None) -> None:
        self.known = {_one_line(claim.text): claim for claim in probe.expected} if probe else {}
        if probe:
            initial = {name: getattr(probe, name) for name in ("answer", "fails_if", "kind")}
            initial |= {"questions": "\n".join(map(_one_line, probe.questions)), "claims": "\n".join(self.known)}
            initial["context"] = probe.expected[0].context if probe.claims else ""
        super().__init__(data, initial=initial)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors:
            questions, claims = _filled_lines(given["questions"]), _filled_lines(given["claims"])
            try:
                kind = ProbeKind(given["kind"])
                self.content = Content(
                    questions, list(map(self._claim, claims)), given["answer"], given["fails_if"], kind
                )
            except InvalidInput as error:
                raise forms.ValidationError(str(error)) from error
        return given

    def _claim(self, line: str) -> Claim:
        """A code block is shown on one line, and stays the block that it was if that line is left alone."""
        known = self.known.get(line, Claim(line))
        return Claim(known.text, self.cleaned_data["context"], known.is_code)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _filled_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
