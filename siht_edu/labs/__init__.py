"""Live figures: the machinery is here, and each lab of the course is one file in `gallery`."""

from typing import TYPE_CHECKING

from siht_edu import lazy

# These load on first use, so that a lesson imports only the labs that it shows.
if TYPE_CHECKING:
    from siht_edu.labs.controls import Choice as Choice, Slider as Slider
    from siht_edu.labs.gallery.adam_drift import adam_drift as adam_drift
    from siht_edu.labs.gallery.batch_cost import batch_cost as batch_cost
    from siht_edu.labs.gallery.batch_rules import batch_rules as batch_rules
    from siht_edu.labs.gallery.batch_variance import batch_variance as batch_variance
    from siht_edu.labs.gallery.coefficient_paths import coefficient_paths as coefficient_paths
    from siht_edu.labs.gallery.exact_zeros import exact_zeros as exact_zeros
    from siht_edu.labs.gallery.family import family as family
    from siht_edu.labs.gallery.gradient_cloud import gradient_cloud as gradient_cloud
    from siht_edu.labs.gallery.gradient_table import gradient_table as gradient_table
    from siht_edu.labs.gallery.lasso_path import lasso_path as lasso_path
    from siht_edu.labs.gallery.majorisation import majorisation as majorisation
    from siht_edu.labs.gallery.momentum_noise import momentum_noise as momentum_noise
    from siht_edu.labs.gallery.momentum_plane import momentum_plane as momentum_plane
    from siht_edu.labs.gallery.one_step import one_step as one_step
    from siht_edu.labs.gallery.overshoot import overshoot as overshoot
    from siht_edu.labs.gallery.own_method import own_method as own_method
    from siht_edu.labs.gallery.projection import projection as projection
    from siht_edu.labs.gallery.race import race as race
    from siht_edu.labs.gallery.recovery import recovery as recovery
    from siht_edu.labs.gallery.sawtooth import sawtooth as sawtooth
    from siht_edu.labs.gallery.scaled_valley import scaled_valley as scaled_valley
    from siht_edu.labs.gallery.selection import selection as selection
    from siht_edu.labs.gallery.sgd_paths import sgd_paths as sgd_paths
    from siht_edu.labs.gallery.solver_race import solver_race as solver_race
    from siht_edu.labs.gallery.stationarity import stationarity as stationarity
    from siht_edu.labs.gallery.support_over_time import support_over_time as support_over_time
    from siht_edu.labs.gallery.training import training as training
    from siht_edu.labs.gallery.transitions import transitions as transitions
    from siht_edu.labs.gallery.units import units as units
    from siht_edu.labs.lab import Lab as Lab
    from siht_edu.labs.listing import source as source
else:
    __getattr__, __dir__ = lazy.attach(__name__, "gallery")
