"""What figures share, and the figures of runs and races. Matplotlib only, with no widgets."""

from typing import TYPE_CHECKING

from siht_edu import lazy

# These load on first use, so that a lesson imports only the figures that it shows.
if TYPE_CHECKING:
    from siht_edu.plots.band import Band as Band
    from siht_edu.plots.lessons.batch_patterns import plot_batch_patterns as plot_batch_patterns
    from siht_edu.plots.lessons.filters import plot_filters as plot_filters
    from siht_edu.plots.lessons.model_contours import plot_model_contours as plot_model_contours
    from siht_edu.plots.lessons.noise_ball import plot_noise_ball as plot_noise_ball
    from siht_edu.plots.lessons.rate_table import plot_rate_table as plot_rate_table
    from siht_edu.plots.lessons.snapshot_estimates import (
        plot_snapshot_estimates as plot_snapshot_estimates,
    )
    from siht_edu.plots.lessons.table_starts import plot_table_starts as plot_table_starts
    from siht_edu.plots.lessons.tie_crossing import plot_tie_crossing as plot_tie_crossing
    from siht_edu.plots.lessons.timings import plot_timings as plot_timings
    from siht_edu.plots.lessons.two_parabolas import plot_two_parabolas as plot_two_parabolas
    from siht_edu.plots.lessons.unit_change import plot_unit_change as plot_unit_change
    from siht_edu.plots.lessons.valley import plot_valley as plot_valley
    from siht_edu.plots.race import (
        RaceView as RaceView,
        plot_race as plot_race,
        plot_run as plot_run,
    )
    from siht_edu.plots.style import (
        COLORS as COLORS,
        THEORY as THEORY,
        method_style as method_style,
        method_styles as method_styles,
        subplots as subplots,
    )
    from siht_edu.plots.sweep import SweepView as SweepView, plot_sweep as plot_sweep
    from siht_edu.plots.view import View as View
else:
    __getattr__, __dir__ = lazy.attach(__name__, "lessons", prefix="plot_")
