"""Flows that show cards, a form and Markdown, and that schedule and wait."""

from tests.support.website import Page

PICTURE = Page(
    '<svg xmlns="http://www.w3.org/2000/svg" width="160" height="120">'
    '<rect width="160" height="120" fill="wheat"/><circle cx="80" cy="60" r="35" fill="teal"/>'
    "</svg>",
    headers=(("Content-Type", "image/svg+xml"),),
)
GOODS = ("Hat", "Socks", "Scarf", "Belt", "Boots", "Gloves", "Coat", "Tie", "<b>Vest</b>")

LATER = """
name: Remind me
start: plan
nodes:
  plan: {type: schedule, flow: nudge, after: WHEN, next: done}
  done: {type: end, say: I will remind you.}
"""
NUDGE = """
name: Nudge
slots:
  coming: {type: boolean}
start: ask
nodes:
  ask: {type: question, slot: coming, ask: "Still coming?", next: done}
  done: {type: end, say: Noted.}
"""
RECEIPT = """
name: Receipt
start: done
nodes:
  done:
    type: end
    cards:
      - title: Your label
        text: Stick it on the box.
        file: https://shop.example/labels/R%207.pdf
        links: [{label: Track it, url: "https://shop.example/track"}]
"""


def returns(url):
    """Only the socks' picture is missing from `url`."""
    goods = [{"name": name, "picture": "none" if name == "Socks" else "it"} for name in GOODS]
    return f"""
name: Returns
slots:
  goods: {{type: json}}
  items:
    type: choice
    multiple: true
    choices_from: goods
    option:
      label: "{{{{ item.name }}}}"
      description: Bought in May
      image: "'{url}/' + item.picture"
  name: {{type: name, label: Name}}
  day: {{type: date, label: Day}}
  boxed: {{type: boolean, label: Boxed}}
  note: {{type: text, verbatim: true}}
start: load
nodes:
  load: {{type: set, slot: goods, value: "{goods}", next: items}}
  items: {{type: question, slot: items, ask: "Which ones?", next: who}}
  who:
    {{type: question, slot: name, also: [day, boxed], optional: true, ask: "Details?", next: note}}
  note: {{type: question, slot: note, ask: "Anything else?", next: thanks}}
  thanks:
    type: say
    format: markdown
    say: "**Thanks.** {{{{ note }}}}\\n\\n![A parcel]({url}/it)"
    next: done
{RECEIPT.partition("nodes:")[2]}"""
