"""A course on stochastic optimization: problems, methods, theory, labs and exercises."""

from typing import TYPE_CHECKING

from siht_edu import kernel_cells, lazy

# These load on first use. "name as name" tells a type checker that the name is public.
if TYPE_CHECKING:
    from siht_edu import (
        checks as checks,
        datasets as datasets,
        formulas as formulas,
        kernels as kernels,
        labs as labs,
        plots as plots,
        theory as theory,
    )
    from siht_edu.checks import (
        exercise as exercise,
        exercise_names as exercise_names,
        standing as standing,
        your_turn as your_turn,
    )
    from siht_edu.methods import (
        ASBCDHT as ASBCDHT,
        FISTA as FISTA,
        GD as GD,
        HSGHT as HSGHT,
        HTP as HTP,
        IHT as IHT,
        ISTA as ISTA,
        LBFGS as LBFGS,
        NIHT as NIHT,
        SAG as SAG,
        SAGA as SAGA,
        SCSGHT as SCSGHT,
        SDCA as SDCA,
        SGD as SGD,
        SIHT as SIHT,
        SVRG as SVRG,
        SVRGHT as SVRGHT,
        AdaGrad as AdaGrad,
        Adam as Adam,
        Catalyst as Catalyst,
        Constant as Constant,
        CoordinateDescent as CoordinateDescent,
        Cosine as Cosine,
        Importance as Importance,
        InverseSqrt as InverseSqrt,
        InverseTime as InverseTime,
        LooplessSVRG as LooplessSVRG,
        Method as Method,
        Momentum as Momentum,
        OutsideSolver as OutsideSolver,
        RMSProp as RMSProp,
        StepDecay as StepDecay,
        StepFunction as StepFunction,
        StoIHT as StoIHT,
        Stratified as Stratified,
        SwapSearch as SwapSearch,
        UpdateRule as UpdateRule,
        WarmUp as WarmUp,
        sample_batches as sample_batches,
    )
    from siht_edu.operators import (
        hard_threshold as hard_threshold,
        soft_threshold as soft_threshold,
    )
    from siht_edu.problems import (
        FiniteSum as FiniteSum,
        Hinge as Hinge,
        LeastAbsolute as LeastAbsolute,
        LeastSquares as LeastSquares,
        LinearModel as LinearModel,
        Logistic as Logistic,
        Network as Network,
        Problem as Problem,
        Softmax as Softmax,
        best_subset as best_subset,
    )
    from siht_edu.runs import (
        Race as Race,
        Run as Run,
        compare as compare,
        load as load,
        phase_transition as phase_transition,
        solve as solve,
        step_batch_map as step_batch_map,
        tune as tune,
    )
else:
    __getattr__, __dir__ = lazy.attach(__name__)

kernel_cells.watch()
