"""What the assistant learns in the ordinary way. Every name and figure is invented."""

from collections.abc import Iterator
from itertools import count

from memconsole.core.vocabulary import MemoryType
from memconsole.demo.incidents import Writes, told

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
preference|Maren wants meeting notes as bullet points.|How should meeting notes be written for Maren?
preference|Maren books window seats on trains.|Which seats does Maren book on trains?
preference|Maren drinks rooibos in the afternoon.|What does Maren drink in the afternoon?
preference|Maren reads long documents on a tablet.|What does Maren read long documents on?
rule|Quotes above €20,000 need approval from Gustav.|Who approves large quotes?
rule|Support tickets get a first reply within 4 hours.|How soon do support tickets get a reply?
rule|Contracts are stored in the Legal folder.|Where are contracts stored?
rule|Releases go out on Tuesdays.|When do releases go out?
exception|Invoices are sent by email, except that Plover Press gets them by post.|Who gets post?
exception|Trials last 14 days, except for schools, which get 60 days.|How long is a trial for schools?
procedure|To reset a sandbox, run `make sandbox-reset`.|How is a sandbox reset?
procedure|To rotate the certificates, run `ops/rotate.sh`.|How are the certificates rotated?
fact|The sales review is held in the Fjord room.|Where is the sales review held?
fact|The company accountant is Leopold Varga.|Who is the company accountant?
fact|The status page is hosted by Statuspal.|Who hosts the status page?
fact|The offsite takes place in Visby.|Where does the offsite take place?
"""


def _rows(table: str) -> list[list[str]]:
    return [line.split("|") for line in table.strip().splitlines()]


def customers() -> Iterator[list[Writes]]:
    for name, contact, seats, month, city, payment in _rows(CUSTOMERS):
        yield [
            told(f"Our contact at {name} is {contact}.", query=f"Who do I contact at {name}?"),
            told(f"{name} has {seats} seats.", query=f"How many seats does {name} have?", key=f"seats of {name}"),
            told(f"The {name} contract renews in {month}.", query=f"When is {name} up for renewal?"),
            told(f"{name} is based in {city}.", query=f"Where is {name} based?"),
            told(f"{name} pays by {payment}.", query=f"How does {name} pay?"),
            told(f"{contact} signs the contracts at {name}."),
            told(f"The account number of {name} is AC-{7000 + 37 * int(seats)}."),
        ]


def services() -> Iterator[list[Writes]]:
    for name, language, store, owner, port in _rows(SERVICES):
        service = f"{name} service"
        yield [
            told(f"The {service} is written in {language}.", query=f"Which language is {name} written in?"),
            told(
                f"The {service} runs on {store}.", query=f"Which database does {name} run on?", key=f"store of {name}"
            ),
            told(f"{owner} maintains the {service}.", query=f"Who maintains {name}?"),
            told(f"The {service} listens on port {port}.", query=f"Which port is {name} on?"),
            told(f"The {service} is deployed with `make deploy-{name}`."),
        ]


def habits() -> list[list[Writes]]:
    return [[told(text, query=query, type=MemoryType(kind))] for kind, text, query in _rows(HABITS)]


def restatements() -> list[list[Writes]]:
    """What it writes down a second time, in other words."""
    signers = [told(f"The contracts at {name} are signed by {contact}.") for name, contact, *_ in _rows(CUSTOMERS)]
    owners = [told(f"The {name} service is maintained by {owner}.") for name, _, _, owner, _ in _rows(SERVICES)]
    return [[again] for again in signers[:6] + owners[:2]]


def lessons(day: int) -> list[Writes]:
    """Each subject has a first day, and gets a lesson every so many days from then on."""
    subjects = ((1, 3, customers()), (2, 8, services()), (2, 1, habits()), (35, 3, restatements()))
    dated = (pair for first, every, course in subjects for pair in zip(count(first, every), course, strict=False))
    return [written for its_day, lesson in dated if its_day == day for written in lesson]
