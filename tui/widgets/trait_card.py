"""Describes the trait under the cursor: its price, what it needs, what it does and what it would change."""

from collections.abc import Sequence

from tableside.rules.serialization import ORIGIN_LABELS
from tableside.rules.sheet.model import Trait
from tableside.rules.sheet.purchases import PurchaseQuote
from tableside.rules.views.sheet_view import SheetView
from tableside.rules.views.trait_preview import StatChange, compute_next_value, list_prerequisites
from tableside.tui.widgets.styled_text import StyledRow, flow_rows, highlight_keys, wrap_row, wrap_text


def render_origin(trait: Trait) -> StyledRow:
    return ((ORIGIN_LABELS[trait.origin], "dim"),) if trait.origin else ()


def render_quote(action: str, quote: PurchaseQuote) -> StyledRow:
    """Render `action`, such as "raises it to 3", with its price and the objections to it."""
    price, is_refund = quote.price_text, quote.price_text.startswith("-") and ", " not in quote.price_text
    if not price:
        text = f"{action}. " if action else ""
    elif action:
        text = f"{action}, giving back {price[1:]}. " if is_refund else f"{action} for {price}. "
    else:
        text = f"Gives back {price[1:]}. " if is_refund else f"Costs {price}. "
    return ((text, ""), (f"✗ {quote.rejection_message} " if quote.objections else "", "bad"))


def render_next_step(sheet_view: SheetView, trait: Trait) -> StyledRow:
    """Render what the right arrow would do, and the trait's errors."""
    validation, new_value = sheet_view.validation, compute_next_value(sheet_view.sheet, trait, 1)
    row: StyledRow
    if trait.kind == "rating" and (trait.is_granted or validation.sheet[trait.key] == trait.maximum):
        owned_text = "Known. " if trait.key in sheet_view.placement.power_rows else "Taken. "
        row = ((owned_text if trait.is_checkbox else f"At its cap of {trait.maximum}. ", ""),)
    elif sheet_view.is_in_play and trait.is_creation_only:
        row = (("Settled at creation. ", ""),)
    elif new_value is None:
        row = (("enter ", "accent bold"), ("to type it. ", "")) if trait.kind != "choice" else ()
    else:
        is_first = new_value == 1 and (trait.is_checkbox or trait.key in sheet_view.placement.power_rows)
        action = "takes it" if is_first else f"raises it to {new_value}"
        action = f"chooses {new_value or 'none'}" if isinstance(new_value, str) else action
        row = (
            ("→ ", "accent bold"),
            *render_quote(action, sheet_view.view.quote_purchase(validation, trait, new_value)),
        )
    keys = (trait.key, sheet_view.placement.companion_keys.get(trait.key))
    errors = " ".join(problem.message for problem in validation.errors if problem.trait_key in keys)
    return (*row, (f"✗ {errors} ", "bad")) if errors else row


def render_changes(changes: Sequence[StatChange], width: int) -> list[StyledRow]:
    pieces = [((f"{label} ", "dim"), (f"{before} → ", ""), (after, "accent bold")) for label, before, after in changes]
    return flow_rows(pieces, width, 3)


def render_power_card(sheet_view: SheetView, trait: Trait, width: int) -> list[StyledRow]:
    """Render a power's price and prerequisites, the effect generated from its steps, and then its row's own text."""
    view, row = sheet_view.view, sheet_view.placement.power_rows[trait.key]
    kinds = [str(kind) for name in row.kind_fields if (kind := getattr(row, name))]
    kinds = [kind for kind in kinds if not any(fact.startswith(kind) for fact in trait.facts)]
    facts = [*(kind[0].upper() + kind[1:] for kind in kinds), *trait.facts]
    rows = flow_rows(
        [((f"{fact} ·" if index else fact, "dim"),) for index, fact in enumerate(facts, 1 - len(facts))], width, 1
    )
    needs = [
        (("✓ ", "good") if is_met else ("✗ ", "bad"), (entry, ""))
        for entry, is_met in list_prerequisites(sheet_view, trait.key)
    ]
    rows += flow_rows([(("Needs", "dim"),), *needs], width) if needs else []
    step = render_next_step(sheet_view, trait)
    rows += wrap_row(tuple(span for span in step if span[1] != "bad"), width, 2)
    rows += [part for text, style in step if text and style == "bad" for part in wrap_text(text, width, style, 2)]
    texts = [text for text in (getattr(row, "description", ""), row.note) if text]
    effect = view.describe_power(sheet_view.sheet, trait.key).removesuffix(getattr(row, "description", ""))
    effect = effect.replace(row.note, "").strip() or trait.note
    if effect and effect != row.note:
        rows += [(), (("Effect", "accent bold"),), *wrap_text(effect, width)]
    if texts:
        rows += [(), (("Text", "accent bold"),), *(part for text in texts for part in wrap_text(text, width))]
    elif "rule edit" in view.commands:
        rows += [(), highlight_keys("|e| adds your own text.", "dim")]
    return rows
