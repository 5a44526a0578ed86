//! What each stage of a run does, for the Train step and the report.

use emberlens_client::tr;
use emberlens_protocol::Stage;

use crate::screens::Lesson;

pub const PAPER: &str = "“Combustion states recognition method of MSWI process based on mixed data enhancement”, Guo, Tang, \
                 Ding, Qiao, Acta Automatica Sinica 50(3), 2024";

pub fn lessons() -> Vec<Lesson> {
    vec![
        Lesson {
            stage: Stage::Prepare,
            title: tr!("Prepare"),
            purpose: tr!("Sets frames aside for testing before anything is learned."),
            explanation: tr!(
                "Neighbouring frames are near-copies, so whole recordings or blocks of time are held out. A \
                 training frame x may be turned by θ, shifted sideways by s and flipped. It is never shifted up or \
                 down, which would move the combustion line."
            ),
            formulas: &["x′ = flip(shift(rotate(x, θ), s)),   |θ| ≤ 5°,   |s| ≤ 0.3"],
        },
        Lesson {
            stage: Stage::Generate,
            title: tr!("Generate"),
            purpose: tr!("A GAN learns to draw flames: from every class, then one at a time."),
            explanation: tr!(
                "A generator G turns noise z into pictures, while a discriminator D learns to tell them from real \
                 frames x. Each improves against the other. The paper uses the losses below; the default preset \
                 uses a steadier hinge loss and a smaller network."
            ),
            formulas: &["L_[D] = −log D(x) − log(1 − D(G(z)))", "L_[G] = −log D(G(z))"],
        },
        Lesson {
            stage: Stage::Select,
            title: tr!("Select"),
            purpose: tr!("Keeps generated images that resemble real frames without copying them."),
            explanation: tr!(
                "A pretrained network describes each picture by a list of features. FID compares the mean μ and the \
                 covariance Σ of those features between real (r) and generated (g) pictures. A batch is kept if its \
                 FID is below the threshold, unless its pictures are copies or all alike."
            ),
            formulas: &["FID = ‖μ_[r] − μ_[g]‖^[2] + tr(Σ_[r] + Σ_[g] − 2 (Σ_[r] Σ_[g])^[½])"],
        },
        Lesson {
            stage: Stage::Fit,
            title: tr!("Fit"),
            purpose: tr!("Trains the classifiers, and keeps those that do best on validation frames."),
            explanation: tr!(
                "Each classifier learns to give a high probability p to the true state y of a frame, by lowering \
                 the cross-entropy L. The paper has one CNN. The default preset blends it with two linear \
                 classifiers, with weights w set on validation frames."
            ),
            formulas: &["L = −log p(y | x)", "p = ∑_[k] w_[k] p_[k]"],
        },
    ]
}
