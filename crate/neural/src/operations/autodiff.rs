//! Puts a backend's own backward pass into burn's graph.

use std::sync::Arc;

use burn::backend::{
    Autodiff,
    autodiff::{
        checkpoint::{base::Checkpointer, strategy::CheckpointStrategy},
        grads::Gradients,
        ops::{Backward, Ops, OpsKind},
    },
    tensor::FloatTensor,
};
use emberlens_kernels::{Adam, Convolution, Fill, Packings, Pool, Transform, Wanted};

use super::{Call, Differentiable, Kernels};

#[derive(Debug)]
struct Convolve;

impl<B: Differentiable> Backward<B, 3> for Convolve {
    type State = (Call<B>, FloatTensor<B>, B::Saved);

    fn backward(self, ops: Ops<Self::State, 3>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let ((call, output, saved), [images, filter, bias]) = (ops.state, &ops.parents);
        let wanted = Wanted { images: images.is_some(), weights: filter.is_some() || bias.is_some() };
        let found = B::backward(call, output, saved, gradients.consume::<B>(&ops.node), wanted);
        for (parent, gradient) in ops.parents.into_iter().zip([found.images, found.filter, found.bias]) {
            if let Some((parent, gradient)) = parent.zip(gradient) {
                gradients.register::<B>(parent.id, gradient);
            }
        }
    }
}

impl<B: Differentiable, C: CheckpointStrategy> Kernels for Autodiff<B, C> {
    fn convolve(
        images: FloatTensor<Self>,
        filter: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        convolution: Convolution,
        packings: Arc<Packings>,
    ) -> FloatTensor<Self> {
        let nodes = [images.node(), filter.node(), bias.node()];
        let [images, filter, bias] = [images, filter, bias].map(|tensor| tensor.into_primitive());
        match Backward::<B, 3>::prepare::<C>(Convolve, nodes).compute_bound().stateful() {
            OpsKind::Tracked(operation) => {
                let call = Call { images, filter, convolution, packings };
                let (output, saved) = B::forward(&call, bias);
                operation.finish((call, output.clone(), saved), output)
            }
            OpsKind::UnTracked(operation) => operation.finish(B::convolve(images, filter, bias, convolution, packings)),
        }
    }

    fn pool(_: FloatTensor<Self>, _: Pool) -> FloatTensor<Self> {
        panic!("pooling by itself has no backward pass")
    }

    fn warp(_: FloatTensor<Self>, _: Vec<Transform>, _: Fill) -> FloatTensor<Self> {
        panic!("a warp has no backward pass")
    }

    fn adam(
        _: FloatTensor<Self>,
        _: FloatTensor<Self>,
        _: FloatTensor<Self>,
        _: FloatTensor<Self>,
        _: Adam,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>) {
        panic!("an update has no backward pass")
    }
}
