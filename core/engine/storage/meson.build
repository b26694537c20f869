generated += custom_target(
  input: 'records.proto',
  output: ['records.pb.cc', 'records.pb.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--cpp_out=@OUTDIR@', '@INPUT@'],
)
