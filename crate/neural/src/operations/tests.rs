//! Each kernel against burn's plain operations on odd shapes, and the gradients against finite differences.
//!
//! With the `webgpu` feature the kernels are the GPU's; the reference is always the CPU.

use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use emberlens_kernels::{Activation, Adam, Convolution, Fill, Form, Pool};
use futures::executor::block_on;
use proptest::{prelude::*, test_runner::RngSeed};

use super::Operations::{self, Fused, Plain};
use crate::{
    floats::{download, upload},
    random::{Purpose, keyed, normals},
};

fn device(operations: Operations) -> Device {
    #[cfg(feature = "webgpu")]
    if operations == Fused {
        static GPU: std::sync::OnceLock<Device> = std::sync::OnceLock::new();
        return GPU.get_or_init(|| block_on(crate::ComputeDevice::webgpu()).expect("an adapter").device).clone();
    }
    let _ = operations;
    Device::flex()
}

fn random<const RANK: usize>(operations: Operations, shape: [usize; RANK], stream: u64) -> Tensor<RANK> {
    let size = shape.iter().product();
    upload(normals(&mut keyed(0, Purpose::Noise, size as u64, stream), size).collect(), shape, &device(operations))
}

#[track_caller]
fn assert_close<const RANK: usize>(found: Tensor<RANK>, expected: Tensor<RANK>) {
    assert_eq!(found.dims(), expected.dims());
    let [found, expected] = [found, expected].map(|tensor| block_on(download(tensor)));
    let scale = expected.iter().fold(1.0_f32, |scale, value| scale.max(value.abs()));
    for (index, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert!((found - expected).abs() <= 1e-4 * scale, "{found} against {expected} at {index}");
    }
}

#[derive(Clone, Copy, Debug)]
struct Case {
    convolution: Convolution,
    shape: [usize; 4],
    filter: [usize; 4],
}

impl Case {
    /// The images, the filter, and the bias as `[1, 1, 1, outputs]`.
    fn operands(self, operations: Operations) -> [Tensor<4>; 3] {
        [
            random(operations, self.shape, 0),
            random(operations, self.filter, 1),
            random(operations, [1, 1, 1, self.filter[3]], 2),
        ]
    }

    fn output(self, operations: Operations, [images, filter, bias]: [Tensor<4>; 3]) -> Tensor<4> {
        operations.convolve(images, filter, bias.reshape([-1]), self.convolution, &Arc::default())
    }

    fn slopes(self, operations: Operations) -> Tensor<4> {
        random(operations, self.convolution.form.output_shape(self.shape, self.filter), 3)
    }

    fn loss(self, operations: Operations, operands: [Tensor<4>; 3]) -> Tensor<1> {
        (self.output(operations, operands) * self.slopes(operations)).sum()
    }

    fn gradients(self, operations: Operations, tracked: [bool; 3]) -> Vec<Tensor<4>> {
        let mut operands = self.operands(operations);
        for (operand, _) in operands.iter_mut().zip(tracked).filter(|(_, tracked)| *tracked) {
            *operand = operand.clone().autodiff().require_grad();
        }
        let gradients = self.loss(operations, operands.clone()).backward();
        operands.iter().filter_map(|operand| operand.grad(&gradients)).collect()
    }
}

fn cases(activations: &'static [Activation]) -> impl Strategy<Value = Case> {
    let window = || (1..3_usize, [0..4_usize, 0..4], [1..8_usize, 1..8]);
    let forms = prop_oneof![
        window().prop_map(|(stride, padding, size)| (Form::Plain { stride, padding }, size)),
        window().prop_map(|(stride, padding, size)| (Form::Depthwise { stride, padding }, size)),
        window().prop_map(|(stride, padding, _)| (Form::Plain { stride, padding }, [3, 3])),
        Just((Form::POINTWISE, [1, 1])),
        Just((Form::Upsampled, [3, 3])),
        Just((Form::MeanPooled, [3, 3])),
        Just((Form::MaxPooled, [3, 3])),
    ];
    let sizes = (1..4_usize, [0..12_usize, 0..12], [1..22_usize, 1..22]);
    (forms, prop::sample::select(activations), sizes).prop_map(
        |((form, size), activation, (count, spare, [inputs, outputs]))| {
            let least = |axis: usize| match form {
                Form::MeanPooled | Form::MaxPooled => 2,
                _ => size[axis].saturating_sub(2 * form.window().1[axis]).max(1),
            };
            let channels = if matches!(form, Form::Depthwise { .. }) { [1, inputs] } else { [inputs, outputs] };
            Case {
                convolution: form.then(activation),
                shape: [count, least(0) + spare[0], least(1) + spare[1], inputs],
                filter: [size[0], size[1], channels[0], channels[1]],
            }
        },
    )
}

const TRAINABLE: &[Activation] = &[Activation::Linear, Activation::Relu, Activation::Leaky];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(150) })]

    #[test]
    fn convolutions_match(case in cases(&[Activation::Linear, Activation::Relu, Activation::Leaky, Activation::HardSwish, Activation::HardSigmoid])) {
        assert_close(case.output(Fused, case.operands(Fused)), case.output(Plain, case.operands(Plain)));
    }

    #[test]
    fn gradients_match(case in cases(TRAINABLE), tracked in prop::sample::select(&[[true; 3], [true, false, false], [false, true, true]])) {
        let (found, expected) = (case.gradients(Fused, tracked), case.gradients(Plain, tracked));
        assert_eq!([found.len(), expected.len()], [tracked.iter().filter(|&&tracked| tracked).count(); 2]);
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected));
    }

    #[test]
    fn pooling_matches(shape in [1..3_usize, 3..12, 3..12, 1..20], pool in prop::sample::select(&[Pool::Max, Pool::Mean, Pool::Global])) {
        assert_close(Fused.pool(random(Fused, shape, 0), pool), Plain.pool(random(Plain, shape, 0), pool));
    }

    #[test]
    fn warps_match(
        [height, width] in [2..14_usize, 2..14],
        general in prop::array::uniform6(-3.0..3.0_f32),
        [x, y] in [-15..15_i8, -15..15],
        fill in prop::sample::select(&[Fill::Reflect, Fill::Zero]),
    ) {
        let transforms = [general, [1.0, 0.0, x.into(), 0.0, 1.0, y.into()]];
        let warp = |operations: Operations| operations.warp(random(operations, [2, height, width, 3], 0), &transforms, fill);
        assert_close(warp(Fused), warp(Plain));
    }

    #[test]
    fn adam_matches(length in 1..70_usize) {
        let adam = Adam { rate: 0.1, decays: [0.8, 0.9], epsilon: 1e-3 };
        let update = |operations: Operations| {
            operations.adam([random(operations, [length], 0), random(operations, [length], 1), random(operations, [length], 2).square()], random(operations, [length], 3), adam)
        };
        update(Fused).into_iter().zip(update(Plain)).for_each(|(found, expected)| assert_close(found, expected));
    }
}

/// Several blocks of tiles or windows, and products deeper than one pass.
#[test]
fn large_convolutions_match() {
    let strided = Form::Plain { stride: 2, padding: [1, 1] };
    for form in [Form::SAME, Form::Upsampled, Form::MeanPooled, Form::MaxPooled, strided] {
        let case = Case { convolution: form.then(Activation::Linear), shape: [3, 21, 22, 61], filter: [3, 3, 61, 13] };
        assert_close(case.output(Fused, case.operands(Fused)), case.output(Plain, case.operands(Plain)));
        let pairs = case.gradients(Fused, [true; 3]).into_iter().zip(case.gradients(Plain, [true; 3]));
        pairs.for_each(|(found, expected)| assert_close(found, expected));
    }
}

#[test]
fn gradients_match_finite_differences() {
    const STEP: f32 = 1e-3;
    let (strided, depthwise) =
        (Form::Plain { stride: 2, padding: [1, 0] }, Form::Depthwise { stride: 1, padding: [1, 1] });
    for form in [Form::SAME, Form::Upsampled, Form::MeanPooled, Form::MaxPooled, strided, depthwise] {
        let filter = if form == depthwise { [3, 3, 1, 3] } else { [3, 3, 3, 2] };
        let case = Case { convolution: form.then(Activation::Leaky), shape: [1, 4, 5, 3], filter };
        for (index, gradient) in case.gradients(Fused, [true; 3]).into_iter().enumerate() {
            let direction = random(Fused, gradient.dims(), 4);
            let loss = |step: f32| {
                let mut operands = case.operands(Fused);
                operands[index] = operands[index].clone() + direction.clone() * step;
                block_on(download(case.loss(Fused, operands)))[0]
            };
            let (measured, derived) =
                ((loss(STEP) - loss(-STEP)) / (2.0 * STEP), block_on(download((gradient * direction).sum()))[0]);
            assert!(
                (measured - derived).abs() < 0.02 * derived.abs().max(3.0),
                "{form:?} {index}: {derived} against {measured}"
            );
        }
    }
}
