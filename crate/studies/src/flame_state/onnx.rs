//! The model as ONNX.

use emberlens_data::onnx::Images;
use emberlens_neural::mobilenet_onnx;
use emberlens_onnx::Length::{Any, Fixed};
use emberlens_onnx::{Graph, Value};
use emberlens_protocol::flame::MemberKind;
use emberlens_protocol::{Error, FeatureNetwork, Result};

use super::Model;
use super::heads::View;
use crate::onnx::{Recent, note};

/// Votes without a share are left out, and with them any network that only they need.
fn mix<'g>(shares: &[f64], votes: &[Value<'g>]) -> Result<Value<'g>> {
    let terms = votes.iter().zip(shares).filter(|(_, share)| **share > 0.0).map(|(&vote, &share)| vote * share);
    terms.reduce(|sum, term| sum + term).ok_or(Error::DamagedModel)
}

impl Model {
    pub(crate) fn onnx(&self, graph: &Graph, mobilenet: &[u8]) -> Result<()> {
        let (classifier, sampling) = (&self.classifier, self.report.sampling);
        note(graph, "classes", &self.report.classes);
        let images = Images::input(graph, sampling, "Whole RGB frames, upright and of any size.");
        let pictures = images.picture();
        let recent = Recent::new(pictures, self.context, sampling);
        let mut votes = Vec::new();
        for linear in &classifier.linear {
            let scores = linear.pca.onnx(match linear.kind {
                MemberKind::Components => {
                    (pictures.halve("AveragePool") / 255.0).map("Sqrt").transpose(&[0, 2, 3, 1]).map("Flatten")
                }
                _ => mobilenet_onnx(mobilenet, images.square(FeatureNetwork::Mobilenet.side()))?,
            });
            votes.extend(linear.heads.iter().map(|head| {
                head.logistic.onnx(match head.view {
                    View::Frame => scores,
                    View::Mean => recent.mean(scores),
                    View::MeanAndFlicker => Value::concat(&[recent.mean(scores), recent.deviation(scores)], 1),
                })
            }));
        }
        if let Some(alone) = classifier.cnn.as_ref().map(|cnn| cnn.onnx(pictures)) {
            votes.extend([alone, recent.mean(alone)]);
        }
        let (still, shape) = (mix(&classifier.blend.without_past, &votes)?, [Any("images"), Fixed(classifier.classes)]);
        let in_video = mix(&classifier.blend.with_past, &votes)?.only_if(recent.has_past(), still);
        graph.output("probabilities", still, &shape, "Of each image alone, in the order of the metadata's `classes`.");
        graph.output("probabilities_in_video", in_video, &shape, Recent::MEANING);
        Ok(())
    }
}
