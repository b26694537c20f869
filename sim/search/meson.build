generated += custom_target(
  input: 'trace.proto',
  output: ['trace.pb.cc', 'trace.pb.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--cpp_out=@OUTDIR@', '@INPUT@'],
)
