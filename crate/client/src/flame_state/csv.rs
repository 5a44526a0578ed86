//! The CSV files that users download.

use emberlens_protocol::flame::Prediction;
use emberlens_protocol::sheet::{csv, text};
use emberlens_protocol::{Labels, SourceInfo};

use crate::Source;

pub fn label_table<'a>(sources: impl Iterator<Item = &'a SourceInfo>) -> String {
    let header = ["file", "label", "start", "end", "group"].map(String::from).to_vec();
    let rows = sources.flat_map(|source| {
        source.labels.spans.iter().map(|span| {
            let start = if span.start > 0.0 { span.start.to_string() } else { String::new() };
            let end = if span.end < Labels::END { span.end.to_string() } else { String::new() };
            vec![text(&source.name), text(&span.label), start, end, text(source.labels.group.as_deref().unwrap_or(""))]
        })
    });
    csv([header].into_iter().chain(rows))
}

pub fn prediction_table(classes: &[String], results: &[(Source, Vec<Prediction>)]) -> String {
    let fixed = ["file", "frame", "time", "label"].map(String::from);
    let simulated = results.iter().any(|(source, _)| source.info.simulated);
    let header = fixed.into_iter().chain(classes.iter().map(|class| format!("probability of {class}")));
    let header = header.chain(simulated.then(|| "simulated".into())).collect();
    let rows = results.iter().flat_map(|(Source { info, .. }, predictions)| {
        info.frames.iter().zip(predictions).map(move |(frame, prediction)| {
            let (number, time) =
                info.duration.map(|_| (frame.number.to_string(), format!("{:.3}", frame.time))).unwrap_or_default();
            let fixed = [text(&info.name), number, time, text(&classes[prediction.class as usize])];
            let shares = prediction.probabilities.iter().map(|share| format!("{share:.4}"));
            fixed.into_iter().chain(shares).chain(simulated.then(|| info.simulated.to_string())).collect()
        })
    });
    csv([header].into_iter().chain(rows))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::label_rows::tests::source;

    #[test]
    fn formulas_stay_text() {
        let mut source = source("@a,b.mp4");
        source.labels.paint(2.5, Labels::END, Some("=1+1"));
        let expected = "\u{feff}file,label,start,end,group\n\"'@a,b.mp4\",folder,,2.5,\n\"'@a,b.mp4\",'=1+1,2.5,,\n";
        assert_eq!(label_table([&source].into_iter()), expected);
    }
}
