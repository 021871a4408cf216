//! The `.proto` files, as far as a peer depends on them.

use std::collections::BTreeSet;
use std::path::Path;

use protox::prost_reflect::DescriptorPool;

/// A line for each call, field and enum value.
pub fn parts(folder: &Path) -> BTreeSet<String> {
    let pool = DescriptorPool::from_file_descriptor_set(protox::compile(["link.proto"], [folder]).unwrap()).unwrap();
    let mut parts = BTreeSet::new();
    for call in pool.services().flat_map(|service| Vec::from_iter(service.methods())) {
        let streams = (call.is_client_streaming(), call.is_server_streaming());
        parts.insert(format!("{} {} {} {streams:?}", call.full_name(), call.input().name(), call.output().name()));
    }
    for field in pool.all_messages().flat_map(|message| Vec::from_iter(message.fields())) {
        let (kind, oneof) = (field.kind(), field.containing_oneof().map(|oneof| oneof.name().to_owned()));
        parts.insert(format!(
            "{} = {}: {kind:?} {:?} {oneof:?}",
            field.full_name(),
            field.number(),
            field.cardinality()
        ));
    }
    for value in pool.all_enums().flat_map(|words| Vec::from_iter(words.values())) {
        parts.insert(format!("{} = {}", value.full_name(), value.number()));
    }
    parts
}
