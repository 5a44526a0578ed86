//! What each stage of a run does, for the Train step and the report.

use emberlens_client::tr;
use emberlens_protocol::Stage;

use crate::screens::Lesson;

pub const PAPER: &str = "“NOx emission prediction based on deep Boltzmann machine integrated with least square support \
                 vector regression”, Li, Lu, Li, Yan, Journal of Chinese Society of Power Engineering 36(8), 2016";

pub fn lessons() -> Vec<Lesson> {
    vec![
        Lesson {
            stage: Stage::Prepare,
            title: tr!("Prepare"),
            purpose: tr!("Sets samples aside for testing before anything is learned."),
            explanation: tr!(
                "A model will be used on later days and other loads, so the last stretch of time or whole operating \
                 conditions are held out. The score is the typical distance between a reading y and its prediction \
                 ŷ."
            ),
            formulas: &["RMSE = √((1 / n) ∑ (y − ŷ)^[2])"],
        },
        Lesson {
            stage: Stage::Select,
            title: tr!("Lags"),
            purpose: tr!("Weighs spikes down, and finds how much of the log's past matters."),
            explanation: tr!(
                "A plant responds late. So each input x is also offered as its mean over the last w rows, for \
                 several w, and kept if validation improves. Past readings of the target are never inputs. This \
                 stage is not in the paper."
            ),
            formulas: &["m_[w](t) = (1 / w) ∑_[j<w] x(t − j)"],
        },
        Lesson {
            stage: Stage::Fit,
            title: tr!("Fit"),
            purpose: tr!("Learns features and tunes each candidate. Validation then blends them."),
            explanation: tr!(
                "From pictures v, Boltzmann machines learn features h without any readings. LSSVR predicts a \
                 weighted sum of the similarities K to the training samples, and finds its weights α by solving one \
                 linear system, in which γ sets how closely it follows them."
            ),
            formulas: &[
                "p(h_[j] = 1 | v) = σ(c_[j] + ∑_[i] v_[i] W_[ij])",
                "ŷ = ∑_[i] α_[i] K(x, x_[i]) + b,   (K + I / γ) α + b = y,   ∑_[i] α_[i] = 0",
            ],
        },
    ]
}
