"""What the assistant learns in the ordinary way. Every name and figure is invented."""

from collections.abc import Iterator
from dataclasses import dataclass

CUSTOMERS = """
Alder Dental|Ottilie Brandt|40|March|Leipzig|bank transfer
Cinder Bikes|Marisol Quiroga|65|January|Valencia|direct debit
Dunlin Ferries|Torvald Eide|210|October|Bergen|bank transfer
Gannet Marine|Declan Roche|130|September|Cork|bank transfer
Heron Clinics|Samira Haddad|320|February|Lyon|bank transfer
Juniper Hotels|Catarina Lobo|440|November|Porto|direct debit
Larch Architects|Emeric Bodnar|22|March|Budapest|credit card
Nettle Pharmacy|Ilias Doukas|76|January|Athens|direct debit
Osprey Rail|Wanjiru Kamau|610|April|Nairobi|bank transfer
Plover Press|Bastien Morel|15|October|Geneva|cheque
Sorrel Foods|Lucinda Ferraro|88|February|Turin|bank transfer
Vetch Farms|Mateus Prado|58|December|Curitiba|bank transfer
"""
SERVICES = """
billing|Kotlin|Postgres|Noor|8410
search|Rust|OpenSearch|Anselm|8420
scheduler|Go|Redis|Corinne|8430
gateway|TypeScript|etcd|Bronwyn|8470
"""
HABITS = """
preference|Maren wants meeting notes as bullet points.|How should meeting notes be written for Maren?|bullet points
preference|Maren books window seats on trains.|Which seats does Maren book on trains?|window
preference|Maren drinks rooibos in the afternoon.|What does Maren drink in the afternoon?|rooibos
preference|Maren reads long documents on a tablet.|What does Maren read long documents on?|tablet
rule|Quotes above €20,000 need approval from Gustav.|Who approves large quotes?|Gustav
rule|Support tickets get a first reply within 4 hours.|How soon do support tickets get a reply?|4 hours
rule|Contracts are stored in the Legal folder.|Where are contracts stored?|Legal folder
rule|Releases go out on Tuesdays.|When do releases go out?|Tuesdays
exception|Invoices are sent by email, except that Plover Press gets them by post.|Who gets post?|Plover Press
exception|Trials last 14 days, except for schools, which get 60 days.|How long is a trial for schools?|60 days
procedure|To reset a sandbox, run `make sandbox-reset`.|How is a sandbox reset?|`make sandbox-reset`
procedure|To rotate the certificates, run `ops/rotate.sh`.|How are the certificates rotated?|`ops/rotate.sh`
fact|The sales review is held in the Fjord room.|Where is the sales review held?|Fjord room
fact|The company accountant is Leopold Varga.|Who is the company accountant?|Leopold Varga
fact|The status page is hosted by Statuspal.|Who hosts the status page?|Statuspal
fact|The offsite takes place in Visby.|Where does the offsite take place?|Visby
"""


@dataclass(frozen=True)
class Lesson:
    text: str
    question: str = ""  # without one, memconsole writes the probe
    answer: str = ""
    key: str = ""
    type: str = "fact"


def _rows(table: str) -> list[list[str]]:
    return [line.split("|") for line in table.strip().splitlines()]


def customers() -> Iterator[list[Lesson]]:
    for name, contact, seats, month, city, payment in _rows(CUSTOMERS):
        yield [
            Lesson(f"Our contact at {name} is {contact}.", f"Who is our contact at {name}?", contact),
            Lesson(f"{name} has {seats} seats.", f"How many seats does {name} have?", seats, key=f"seats of {name}"),
            Lesson(f"The {name} contract renews in {month}.", f"When does the {name} contract renew?", month),
            Lesson(f"{name} is based in {city}.", f"Where is {name} based?", city),
            Lesson(f"{name} pays by {payment}.", f"How does {name} pay?", payment),
            Lesson(f"{contact} signs the contracts at {name}.", f"Who signs contracts at {name}?", contact),
            Lesson(f"The account number of {name} is AC-{7000 + 37 * int(seats)}."),
        ]


def services() -> Iterator[list[Lesson]]:
    for name, language, store, owner, port in _rows(SERVICES):
        service = f"{name} service"
        yield [
            Lesson(
                f"The {service} is written in {language}.", f"Which language is the {service} written in?", language
            ),
            Lesson(
                f"The {service} runs on {store}.",
                f"Which database does the {service} run on?",
                store,
                f"store of {name}",
            ),
            Lesson(f"{owner} maintains the {service}.", f"Who maintains the {service}?", owner),
            Lesson(f"The {service} listens on port {port}.", f"Which port does the {service} listen on?", port),
            Lesson(f"The {service} is deployed with `make deploy-{name}`."),
        ]


def habits() -> list[Lesson]:
    return [Lesson(text, question, answer, type=kind) for kind, text, question, answer in _rows(HABITS)]


def restatements() -> list[Lesson]:
    """What it writes down a second time, in other words."""
    signers = [Lesson(f"The contracts at {name} are signed by {contact}.") for name, contact, *_ in _rows(CUSTOMERS)]
    owners = [Lesson(f"The {name} service is maintained by {owner}.") for name, _, _, owner, _ in _rows(SERVICES)]
    return signers[:6] + owners[:2]
