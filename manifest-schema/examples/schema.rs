//! Prints the JSON Schema, to be saved as `neutron.schema.json` after a shape changes.

fn main() {
    print!("{}", neutron_manifest::generate_schema());
}
