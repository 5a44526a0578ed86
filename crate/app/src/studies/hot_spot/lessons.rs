//! What each stage of a run does, for the Train step and the report.

use emberlens_client::tr;
use emberlens_protocol::Stage;

use crate::screens::Lesson;

pub const PAPER: &str = "“Abnormal condition diagnosis through deep learning of image sequences for fused magnesium \
                 furnaces”, Wu, Liu, Chai, Qin, Acta Automatica Sinica 45(8), 2019";

pub fn lessons() -> Vec<Lesson> {
    vec![
        Lesson {
            stage: Stage::Prepare,
            title: tr!("Prepare"),
            purpose: tr!(
                "Corrects the light, subtracts the reference, and turns the boxes into a mask on every frame."
            ),
            explanation: tr!(
                "Flames swing the exposure, so the paper gives each frame H the mean μ and deviation σ of the \
                 reference T. The default preset uses a median gain, which mist does not move. Subtracting the \
                 reference leaves the residual R, in which fixed stains vanish."
            ),
            formulas: &["H′ = (H − μ_[H]) · σ_[T] / σ_[H] + μ_[T]", "R = H′ − T"],
        },
        Lesson {
            stage: Stage::Fit,
            title: tr!("Fit"),
            purpose: tr!("Trains a network for each set of held-out videos, and a final one on them all."),
            explanation: tr!(
                "Mist is as bright as a hot spot, but it wanders and passes. So a CNN describes each patch of the \
                 residual, and an LSTM follows that description through time. Its gates f, i and o decide what its \
                 memory c keeps, takes in and reports."
            ),
            formulas: &["c_[t] = f_[t] · c_[t−1] + i_[t] · g_[t]", "h_[t] = o_[t] · tanh c_[t]"],
        },
        Lesson {
            stage: Stage::Select,
            title: tr!("Watch"),
            purpose: tr!("Runs the networks over whole videos: to find the mist that fools them, and to score them."),
            explanation: tr!(
                "Patches of training video that raised a false alarm are shown to the network more often. Then each \
                 held-out frame is judged from the past alone. The share of right frames is what remains of all N \
                 after the missed (FN) and the false (FP)."
            ),
            formulas: &["1 − FN / N − FP / N"],
        },
    ]
}
