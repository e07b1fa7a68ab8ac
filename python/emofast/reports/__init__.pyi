from . import agreement as agreement
from . import evaluation as evaluation
from .plots import plot_arc as plot_arc
from .plots import plot_shares as plot_shares
from .plots import plot_time as plot_time
from .plots import plot_topics as plot_topics
