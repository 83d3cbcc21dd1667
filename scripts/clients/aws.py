"""boto3 against moto. The client verifies checksums, also of bodies in which a secret was redacted."""

import gzip
import json

import boto3
from botocore.config import Config

VARIANTS: list[str] = ["s3", "dynamodb"]


def serve(port: int, variant: str) -> None:
    from moto.server import main

    main(["-H", "127.0.0.1", "-p", str(port)])


def client(url: str, variant: str, is_wrong: bool) -> None:
    # With a key and a region given, boto3 asks no other service for them.
    service = boto3.client(
        variant,
        endpoint_url=url,
        region_name="us-east-1",
        aws_access_key_id="made-up-key-id",
        aws_secret_access_key="made-up-secret",
        config=Config(retries={"max_attempts": 0}),
    )
    if variant == "s3":
        service.create_bucket(Bucket="files")
        for algorithm in ["CRC32", "SHA1", "SHA256"]:
            body = json.dumps({"host": "db", "password": "made-up-" + algorithm}).encode()
            service.put_object(Bucket="files", Key=algorithm, Body=body, ChecksumAlgorithm=algorithm)
            stored = service.get_object(Bucket="files", Key=algorithm, ChecksumMode="ENABLED")
            assert "Checksum" + algorithm in stored
            assert json.load(stored["Body"])["host"] == "db"
        archive = gzip.compress(b"0123456789", mtime=0)
        service.put_object(Bucket="files", Key="a.gz", Body=archive, ContentEncoding="gzip")
        assert service.get_object(Bucket="files", Key="b.gz" if is_wrong else "a.gz")["Body"].read() == archive
        return
    service.create_table(
        TableName="users",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    key = {"id": {"S": "ann"}}
    service.put_item(TableName="users", Item={**key, "note": {"S": "Bearer made0up0token0123456789"}})
    read = service.delete_item if is_wrong else service.get_item
    assert read(TableName="users", Key=key)["Item"]["id"] == key["id"]
