version: V1
fileSystemConfiguration:
  s3Config:
    region: eu-west-1
metadataExtractorConfig:
  jobRunMode: ONCE
  pathExclusionPatterns: [".*/tmp"]
  parserConfig:
    - lake: main
      databases:
        - name: trips
          basePaths: ["s3://lake/hudi"]
        - name: shop
          tableFormat: ICEBERG
          basePaths: ["s3://lake/shop/orders#orders"]
          tableHints:
            orders:
              metadataLocationHint: s3://lake/shop/orders/metadata/v7.metadata.json
