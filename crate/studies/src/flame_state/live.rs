//! A model's state from one camera's latest frame.

use emberlens_protocol::SourceInfo;
use emberlens_protocol::live::{Fault, Finding};

use super::Model;
use crate::live::SampleModel;
use crate::{Host, Sample};

impl SampleModel for Model {
    async fn judge_last(&self, host: &dyn Host, source: SourceInfo, samples: Vec<Sample>) -> Result<Finding, Fault> {
        let last = self.predict(host, &[source], vec![samples]).await.concat().pop();
        Ok(Finding::State(last.expect("each frame has a prediction").probabilities))
    }
}
