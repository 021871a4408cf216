fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    tonic_prost_build::configure()
        .build_transport(false)
        .skip_debug([
            ".spotter.link.v1.EnrolmentCode",
            ".spotter.link.v1.EnrollRequest",
            ".spotter.link.v1.EnrollResponse",
        ])
        .compile_fds(protox::compile(["link.proto"], ["proto"])?)?;
    Ok(())
}
