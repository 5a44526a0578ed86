//! What each stage of a run does, for the Train step and the report.

use emberlens_client::tr;
use emberlens_protocol::Stage;

use crate::screens::Lesson;

pub const PAPER: &str = "“Dioxin emission risk warning model in MSWI process based on GAN with active learning mechanism”, \
                 Tang, Cui, Xia, Wang, Qiao, Journal of Beijing University of Technology, 2023";

pub fn lessons() -> Vec<Lesson> {
    vec![
        Lesson {
            stage: Stage::Prepare,
            title: tr!("Prepare"),
            purpose: tr!("Sets real rows aside for testing before anything is learned."),
            explanation: tr!(
                "With so few rows, one split would be luck. So each part of the rows is held out in turn, and the \
                 whole is repeated. Balanced accuracy is the mean share of right rows over the K levels, so a rare \
                 level counts as much as a common one."
            ),
            formulas: &["BA = (1 / K) ∑_[k] TP_[k] / N_[k]"],
        },
        Lesson {
            stage: Stage::Generate,
            title: tr!("Generate"),
            purpose: tr!(
                "A GAN learns to draw virtual rows of each level, until their distance from the real ones settles."
            ),
            explanation: tr!(
                "The generator draws a row v for a given level, and the discriminator learns to tell it from a real \
                 row x. MMD measures how far the two sets lie apart, through a similarity k. Once it stops \
                 changing, several sets are drawn and the closest is taken."
            ),
            formulas: &["MMD^[2] = E k(x, x′) + E k(v, v′) − 2 E k(x, v)"],
        },
        Lesson {
            stage: Stage::Select,
            title: tr!("Review"),
            purpose: tr!("People who know the plant judge the closest set of virtual rows."),
            explanation: tr!(
                "A small MMD does not make a row physically possible. So people compare real and virtual rows in \
                 three views, and give scores s. The set can be accepted if their mean under the weights w reaches \
                 the threshold τ."
            ),
            formulas: &["∑_[i] w_[i] s_[i] / ∑_[i] w_[i] ≥ τ"],
        },
        Lesson {
            stage: Stage::Fit,
            title: tr!("Fit"),
            purpose: tr!("Grows forests with and without virtual rows, with a new GAN in each fold."),
            explanation: tr!(
                "A random forest averages T decision trees, each grown with chance in its choices. Unlike in the \
                 paper, virtual rows never reach a test set, where they would flatter the score."
            ),
            formulas: &["p(y | x) = (1 / T) ∑_[t] p_[t](y | x)"],
        },
    ]
}
