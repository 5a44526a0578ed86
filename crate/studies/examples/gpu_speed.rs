//! Times the product's own networks on this machine's GPU through native wgpu, beside one CPU core.

use emberlens_neural::ComputeDevice;
use emberlens_protocol::{SpeedTest, Workload};
use emberlens_studies::{LocalHost, speed};
use futures::executor::block_on;

fn main() {
    let gpu = block_on(ComputeDevice::webgpu()).expect("wgpu finds an adapter");
    block_on(speed::check_against_cpu(&gpu)).expect("the GPU agrees with the CPU");
    println!("{:<16}{:>6}{:>12}{:>18}{:>12}", "milliseconds", "batch", "GPU", "without kernels", "one core");
    let tests =
        [(Workload::CnnForward, 32), (Workload::CnnStep, 32), (Workload::GanStep, 16), (Workload::PaperGanStep, 16)];
    for (workload, batch) in tests {
        let [ours, plain, cpu] =
            [(gpu.clone(), true), (gpu.clone(), false), (ComputeDevice::cpu(), true)].map(|(device, kernels)| {
                let test = SpeedTest { workload, batch, kernels, repeats: None };
                1000.0 * block_on(speed::time(&LocalHost::new(device, drop), test)).expect("training is stable").seconds
            });
        println!("{:<16}{batch:>6}{ours:>12.2}{plain:>18.2}{cpu:>12.2}", format!("{workload:?}"));
    }
}
