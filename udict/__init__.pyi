from .api.demo import demo as demo
from .api.evaluate import evaluate as evaluate
from .api.export import export_vectors as export_vectors
from .api.home import Home as Home
from .api.info import info as info
from .api.ingest import ingest_dinu as ingest_dinu
from .api.ingest import ingest_pairs as ingest_pairs
from .api.ingest_panlex import ingest_panlex as ingest_panlex
from .api.ingest_vectors import ingest_vectors as ingest_vectors
from .api.pairs import pairs as pairs
from .api.runs import delete_run as delete_run
from .api.runs import list_runs as list_runs
from .api.runs import load_run as load_run
from .api.runs import show_run as show_run
from .api.train import train as train
from .api.translate import translate as translate
from .backend import Backend as Backend
from .backend import get_backend as get_backend
from .backend import list_backends as list_backends
from .errors import UdictError as UdictError
from .model import Model as Model
from .reporting import Reporter as Reporter
from .vectors import Vectors as Vectors

__version__: str
