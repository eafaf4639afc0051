BEGIN TRANSACTION;
CREATE TABLE access_rules (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	share_id TEXT NOT NULL, 
	snapshot_id TEXT, 
	access_type TEXT NOT NULL, 
	access_to TEXT NOT NULL, 
	access_level TEXT NOT NULL, 
	access_key TEXT, 
	metadata JSON NOT NULL, 
	CONSTRAINT pk_access_rules PRIMARY KEY (id), 
	CONSTRAINT fk_access_rules_share_id FOREIGN KEY(share_id) REFERENCES shares (id), 
	CONSTRAINT fk_access_rules_snapshot_id FOREIGN KEY(snapshot_id) REFERENCES share_snapshots (id)
);
INSERT INTO "access_rules" VALUES('c1206b92-3c91-4c4e-83a7-a1c4dc7c2fa0','2026-12-29 02:48:06.847450','2026-12-29 02:48:06.966936','c89a1cc2261c4965bb9c2fa8007e27db','active',NULL,NULL,'7768e008-2196-4471-b017-95da1afe328e',NULL,'ip','10.0.0.0/24','rw',NULL,'{"key":"old"}');
INSERT INTO "access_rules" VALUES('5cd53bf5-dee0-458e-bc64-a7da3f2377f4','2026-12-29 02:48:10.482475','2026-12-29 02:48:10.722189','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'01166c22-5d44-4f12-8b12-934388a03b6a',NULL,'ip','10.0.0.0/24','rw',NULL,'{}');
INSERT INTO "access_rules" VALUES('ba36b9b7-b150-4988-9547-1cc7087c29ae','2026-12-29 02:48:11.785720','2026-12-29 02:48:11.843506','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'8a77b0a0-1117-4646-bcb1-da37004f57fb',NULL,'ip','10.0.0.0/24','rw',NULL,'{}');
INSERT INTO "access_rules" VALUES('c3357241-a09f-4a8f-9fac-24c434c955e4','2026-12-29 02:48:13.054382','2026-12-29 02:48:13.101836','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'35790413-21d4-4b32-8f6f-4d57da427ed1',NULL,'ip','10.0.0.0/24','rw',NULL,'{}');
CREATE TABLE addresses (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	port_id TEXT NOT NULL, 
	subnet_id TEXT NOT NULL, 
	ip TEXT NOT NULL, 
	CONSTRAINT pk_addresses PRIMARY KEY (id), 
	CONSTRAINT fk_addresses_port_id FOREIGN KEY(port_id) REFERENCES ports (id), 
	CONSTRAINT fk_addresses_subnet_id FOREIGN KEY(subnet_id) REFERENCES subnets (id), 
	CONSTRAINT uq_addresses_ip_subnet_id UNIQUE (ip, subnet_id)
);
INSERT INTO "addresses" VALUES('98b2c20a-be79-4839-beaf-5dcf1a3873d2','2026-12-29 02:48:05.488134','2026-12-29 02:48:05.488134','77aaea67-56c7-44a1-8602-7f5b8f4c8ce4','71e54ec4-3705-4c3b-afde-82ecd5b44361','172.24.4.2');
INSERT INTO "addresses" VALUES('f581efc0-136a-4128-a29f-443027297fad','2026-12-29 02:48:05.525080','2026-12-29 02:48:05.525080','93e1578a-1285-49a8-8e37-a659243a9ba2','ad737265-2477-4071-9d04-e5f77988cdf5','10.0.0.1');
INSERT INTO "addresses" VALUES('131fb4ba-66fe-49a3-b8a3-20d498de00e0','2026-12-29 02:48:05.555057','2026-12-29 02:48:05.555057','21cbfb58-ee17-4585-a2e7-d4ef11c28764','ad737265-2477-4071-9d04-e5f77988cdf5','10.0.0.2');
INSERT INTO "addresses" VALUES('d9029fab-2343-45c9-8340-df3c4fe2f6ba','2026-12-29 02:48:05.592103','2026-12-29 02:48:05.592103','946ffc98-3aec-43b0-9318-fa65a2310913','71e54ec4-3705-4c3b-afde-82ecd5b44361','172.24.4.3');
INSERT INTO "addresses" VALUES('776bdd60-5943-4947-ab1a-25c89ff470f1','2026-12-29 02:48:06.389757','2026-12-29 02:48:06.389757','1021b815-c93b-45d5-bf15-32177a9bf1f3','71e54ec4-3705-4c3b-afde-82ecd5b44361','172.24.4.4');
INSERT INTO "addresses" VALUES('e06d919f-ccc2-47be-9921-0342e9d83564','2026-12-29 02:48:06.692267','2026-12-29 02:48:06.692267','9a877879-e453-44a3-a885-a80603f8d1f1','71e54ec4-3705-4c3b-afde-82ecd5b44361','172.24.4.5');
INSERT INTO "addresses" VALUES('95504668-5153-4a53-86b1-178dd02e2e92','2026-12-29 02:48:07.117828','2026-12-29 02:48:07.117828','f3af6d24-3ef7-417e-92d3-3fc04cc3fc9e','5d73ddfd-64d9-4fc7-b7f0-e4c4bfd42872','10.0.0.2');
INSERT INTO "addresses" VALUES('998e1c3e-7e6f-4059-a863-107dc84e2883','2026-12-29 02:48:07.576978','2026-12-29 02:48:07.576978','126881c8-9c1b-4620-bc31-d83671d070bb','b2a990cb-c8eb-456d-b89e-2b2c1c4b0899','10.0.0.2');
INSERT INTO "addresses" VALUES('68325723-f966-49a5-a4b5-ce2acd87eb86','2026-12-29 02:48:08.349257','2026-12-29 02:48:08.349257','2fd9572b-54c8-4368-81f6-bd64ddffdf76','9ebbc3ce-b62b-4553-83a2-879a7dd0d345','10.0.0.2');
INSERT INTO "addresses" VALUES('821501fd-3a08-468d-b718-1c8e164875b1','2026-12-29 02:48:09.393319','2026-12-29 02:48:09.393319','91fef293-483a-411a-8e18-5356b9ceabf3','7a5b83e6-411e-4a6c-994e-f0e695a2c0f1','10.0.0.2');
INSERT INTO "addresses" VALUES('2d39c71e-8c27-415d-9164-400bc22c7066','2026-12-29 02:48:09.564743','2026-12-29 02:48:09.564743','e1a9fd47-3297-4e0e-ae91-1d5806983921','f3e8dd6f-14e9-4442-ad68-541a61bcc149','10.0.0.2');
INSERT INTO "addresses" VALUES('c1716063-d7cc-49d1-b119-42950cf46b33','2026-12-29 02:48:09.867490','2026-12-29 02:48:09.867490','d17dbf82-ecd9-400c-9a21-323e5804ba66','0bbd2f92-f400-4bc0-bea5-6da12d323bee','10.0.0.2');
INSERT INTO "addresses" VALUES('cb664446-ca36-4dc5-916e-4331354d8023','2026-12-29 02:48:10.280674','2026-12-29 02:48:10.280674','646b7feb-6b7a-4d55-be66-7f6e006a724f','6e382819-e59a-4141-8818-f00ad63f63f6','10.0.0.2');
INSERT INTO "addresses" VALUES('e19ca07e-3b95-4207-871d-b6fd65c26501','2026-12-29 02:48:10.418615','2026-12-29 02:48:10.418615','28bd740b-6e99-4631-8353-6111b225a1bd','71e54ec4-3705-4c3b-afde-82ecd5b44361','172.24.4.6');
INSERT INTO "addresses" VALUES('9dc737f4-be62-4ff6-b68a-e4b1aae47c52','2026-12-29 02:48:10.623129','2026-12-29 02:48:10.623129','c90c774d-ab66-4b7c-8ee2-ed7b6eade3a7','71e54ec4-3705-4c3b-afde-82ecd5b44361','172.24.4.7');
INSERT INTO "addresses" VALUES('25f681c8-63f6-4ce0-b5ea-8a6d566f6be4','2026-12-29 02:48:11.415349','2026-12-29 02:48:11.415349','d6bde54b-2f1f-4939-92a4-b3bb5aeb9eb9','98d3a1d7-3026-4a7b-80b1-d69d494a4e56','10.0.0.2');
INSERT INTO "addresses" VALUES('a856fb41-68e3-4349-bedc-aa71c33e0f05','2026-12-29 02:48:11.538978','2026-12-29 02:48:11.538978','733e4a59-4341-4b67-b549-e6733e4d889b','fbfc411c-cff6-4130-8bb7-fd1c146a271a','10.0.0.2');
INSERT INTO "addresses" VALUES('5d25c32b-7917-4b69-80fc-ee163ba4e692','2026-12-29 02:48:12.544739','2026-12-29 02:48:12.544739','4cf33f35-6996-457b-bf06-2ff6e9d2147f','52a05ecb-8d86-41a6-8644-9cffd69e3fa7','10.0.0.2');
INSERT INTO "addresses" VALUES('07a29a2e-9d72-4279-9bcb-12f0d74b47b5','2026-12-29 02:48:12.652993','2026-12-29 02:48:12.652993','6fb866e7-fa4b-4a67-b52f-5d909484043e','6a847c7f-6485-4011-80d1-dfe8b247f6a1','10.0.0.2');
INSERT INTO "addresses" VALUES('bd08c1ed-9b00-46b8-94ec-4abfe399fe6f','2026-12-29 02:48:13.624906','2026-12-29 02:48:13.624906','6abfa693-ae0b-468c-a04f-7f868ed26fb8','f0b75281-de95-4e3c-92f5-7a30b6b73150','10.0.0.2');
INSERT INTO "addresses" VALUES('281b5e02-573d-4004-9432-f0b43fbd9976','2026-12-29 02:48:14.012808','2026-12-29 02:48:14.012808','f787917f-0b24-4d73-9642-2ca38bbddefb','8235d271-1f30-41a7-966b-c6065e33511c','10.0.0.2');
INSERT INTO "addresses" VALUES('27e8bb7b-38fd-485e-be55-9fa85bbbc9dd','2026-12-29 02:48:14.309032','2026-12-29 02:48:14.309032','6e243a87-4625-42e8-bbd8-ad52aa439f45','eef6c1f9-12b4-4a5c-88ed-8ff516c065af','10.0.0.2');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE application_credentials (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT, 
	user_id TEXT NOT NULL, 
	project_id TEXT NOT NULL, 
	roles JSON NOT NULL, 
	secret_hash TEXT NOT NULL, 
	unrestricted BOOLEAN NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT pk_application_credentials PRIMARY KEY (id), 
	CONSTRAINT fk_application_credentials_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_application_credentials_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_application_credentials_name_user_id UNIQUE (name, user_id)
);
INSERT INTO "application_credentials" VALUES('75d8953068b74c7fab7eef8009c1f224','2026-12-29 02:48:05.242850','2026-12-29 02:48:05.242850','old',NULL,'88456e37765d4dd6a31f1fdecb0b5880','c89a1cc2261c4965bb9c2fa8007e27db','["member","reader"]','$argon2id$v=19$m=19456,t=2,p=1$ilPsJ2APLgzy726VI+c7hw$JIIZrB53N4Ib7IEyuyZzy6z31wZP472/pm/KUW12PEs',0,NULL);
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('7c0bf063-c37e-4f6f-b7a9-adb4e5d4ef8d','1',1798512484000,1798512484000,'skerry');
CREATE TABLE cluster_keys (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	pem TEXT NOT NULL, 
	CONSTRAINT pk_cluster_keys PRIMARY KEY (id)
);
CREATE TABLE counters (
	scope TEXT NOT NULL, 
	resource TEXT NOT NULL, 
	used BIGINT NOT NULL, 
	CONSTRAINT pk_counters PRIMARY KEY (scope, resource)
);
INSERT INTO "counters" VALUES('project:b2d077df36594dd4b3c2aac462a7f522','network.networks',1);
INSERT INTO "counters" VALUES('project:b2d077df36594dd4b3c2aac462a7f522','network.subnets',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','network.networks',4);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','network.subnets',4);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','network.routers',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','network.ports',7);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','network.security_groups',3);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','network.security_group_rules',10);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','network.floatingips',1);
INSERT INTO "counters" VALUES('pool:alpha#pool1','volume.gigabytes',14);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.volumes',6);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.gigabytes',8);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.volumes_67e01150-f3f4-4051-9929-a08d5eca9169',5);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.gigabytes_67e01150-f3f4-4051-9929-a08d5eca9169',7);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.groups',1);
INSERT INTO "counters" VALUES('pool:beta#pool1','volume.gigabytes',14);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.volumes_a2600efc-a45d-4e72-b4a4-93e333d7afed',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.gigabytes_a2600efc-a45d-4e72-b4a4-93e333d7afed',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.snapshots',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','volume.snapshots_67e01150-f3f4-4051-9929-a08d5eca9169',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.shares',4);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.gigabytes',4);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.share_replicas',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.replica_gigabytes',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','share.shares',4);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','share.gigabytes',4);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','share.share_replicas',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','share.replica_gigabytes',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:9c445ed8-90c1-49fc-aed3-96813a4e54b5','share.shares',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:9c445ed8-90c1-49fc-aed3-96813a4e54b5','share.gigabytes',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:9c445ed8-90c1-49fc-aed3-96813a4e54b5','share.share_replicas',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:9c445ed8-90c1-49fc-aed3-96813a4e54b5','share.replica_gigabytes',2);
INSERT INTO "counters" VALUES('pool:gamma#pool1','share.gigabytes',3);
INSERT INTO "counters" VALUES('project:b2d077df36594dd4b3c2aac462a7f522','network.ports',4);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.snapshots',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.snapshot_gigabytes',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','share.snapshots',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','share.snapshot_gigabytes',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:9c445ed8-90c1-49fc-aed3-96813a4e54b5','share.snapshots',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:9c445ed8-90c1-49fc-aed3-96813a4e54b5','share.snapshot_gigabytes',1);
INSERT INTO "counters" VALUES('pool:delta#pool1','share.gigabytes',4);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.share_networks',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:f88c4b30-5ff3-4487-a7c2-a66fffd06414','share.shares',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:f88c4b30-5ff3-4487-a7c2-a66fffd06414','share.gigabytes',1);
INSERT INTO "counters" VALUES('pool:alpha#pool1','share.gigabytes',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.share_groups',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','share.share_groups',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:f02df72a-0e3a-461f-b6da-07a8cc77f443','share.shares',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:f02df72a-0e3a-461f-b6da-07a8cc77f443','share.gigabytes',1);
INSERT INTO "counters" VALUES('pool:gamma#pool2','share.gigabytes',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:a5ee3846-3bb0-4cb8-9326-8d467a268136','share.shares',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/type:a5ee3846-3bb0-4cb8-9326-8d467a268136','share.gigabytes',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','share.share_group_snapshots',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','share.share_group_snapshots',1);
INSERT INTO "counters" VALUES('host:host1','compute.MiB of RAM',2048);
INSERT INTO "counters" VALUES('host:host1','compute.vCPUs',7);
INSERT INTO "counters" VALUES('host:host1','compute.GiB of disk',11);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','compute.instances',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','compute.cores',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','compute.ram',512);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','compute.instances',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','compute.cores',2);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','compute.ram',512);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db','compute.server_groups',1);
INSERT INTO "counters" VALUES('project:c89a1cc2261c4965bb9c2fa8007e27db/user:88456e37765d4dd6a31f1fdecb0b5880','compute.server_groups',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.volumes',15);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.gigabytes',15);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.volumes_67e01150-f3f4-4051-9929-a08d5eca9169',12);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.gigabytes_67e01150-f3f4-4051-9929-a08d5eca9169',12);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','network.networks',12);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','network.subnets',12);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','network.ports',11);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','network.security_groups',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','network.security_group_rules',4);
INSERT INTO "counters" VALUES('host:host2','compute.MiB of RAM',2304);
INSERT INTO "counters" VALUES('host:host2','compute.vCPUs',7);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','compute.instances',9);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','compute.cores',9);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','compute.ram',3072);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','compute.instances',9);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','compute.cores',9);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','compute.ram',3072);
INSERT INTO "counters" VALUES('host:host2','compute.GiB of disk',12);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','share.share_networks',3);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','share.shares',6);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','share.gigabytes',6);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','share.shares',6);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','share.gigabytes',6);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:f88c4b30-5ff3-4487-a7c2-a66fffd06414','share.shares',3);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:f88c4b30-5ff3-4487-a7c2-a66fffd06414','share.gigabytes',3);
INSERT INTO "counters" VALUES('pool:alpha#pool2','share.gigabytes',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','share.share_replicas',6);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','share.replica_gigabytes',6);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','share.share_replicas',6);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','share.replica_gigabytes',6);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:e849fabf-f77f-440c-be44-3b09cf826aad','share.shares',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:e849fabf-f77f-440c-be44-3b09cf826aad','share.gigabytes',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:e849fabf-f77f-440c-be44-3b09cf826aad','share.share_replicas',2);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:e849fabf-f77f-440c-be44-3b09cf826aad','share.replica_gigabytes',2);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','share.snapshots',3);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','share.snapshot_gigabytes',3);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','share.snapshots',3);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/user:fe0b688155f24351910edd7c728cf9ec','share.snapshot_gigabytes',3);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:e849fabf-f77f-440c-be44-3b09cf826aad','share.snapshots',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:e849fabf-f77f-440c-be44-3b09cf826aad','share.snapshot_gigabytes',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.volumes_9b20100b-e911-42b4-be8a-3d317d76ae7f',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.gigabytes_9b20100b-e911-42b4-be8a-3d317d76ae7f',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:dfc194d5-777d-48d2-917c-91e02caef2bb','share.shares',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:dfc194d5-777d-48d2-917c-91e02caef2bb','share.gigabytes',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:dfc194d5-777d-48d2-917c-91e02caef2bb','share.share_replicas',2);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:dfc194d5-777d-48d2-917c-91e02caef2bb','share.replica_gigabytes',2);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:dfc194d5-777d-48d2-917c-91e02caef2bb','share.snapshots',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:dfc194d5-777d-48d2-917c-91e02caef2bb','share.snapshot_gigabytes',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:ccd72433-b088-4af7-8c0d-f5803b6b86a5','share.shares',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:ccd72433-b088-4af7-8c0d-f5803b6b86a5','share.gigabytes',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:ccd72433-b088-4af7-8c0d-f5803b6b86a5','share.share_replicas',2);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:ccd72433-b088-4af7-8c0d-f5803b6b86a5','share.replica_gigabytes',2);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:ccd72433-b088-4af7-8c0d-f5803b6b86a5','share.snapshots',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885/type:ccd72433-b088-4af7-8c0d-f5803b6b86a5','share.snapshot_gigabytes',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.volumes_412bdb50-909e-4487-8c0e-74468e03dcc3',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.gigabytes_412bdb50-909e-4487-8c0e-74468e03dcc3',1);
INSERT INTO "counters" VALUES('pool:beta#pool1','share.gigabytes',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.volumes_f3d48307-37eb-4856-a148-720a07a2faff',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.gigabytes_f3d48307-37eb-4856-a148-720a07a2faff',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.volumes_ec4f6e56-adfe-4dad-b09c-c7414af4aac4',1);
INSERT INTO "counters" VALUES('project:df6e41f09a6045d691346d0f6019e885','volume.gigabytes_ec4f6e56-adfe-4dad-b09c-c7414af4aac4',1);
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE decisions (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	resource_id TEXT NOT NULL, 
	wanted JSON NOT NULL, 
	rulings JSON NOT NULL, 
	CONSTRAINT pk_decisions PRIMARY KEY (id)
);
INSERT INTO "decisions" VALUES('7f2b0e1e-2115-4fbf-9b44-0fabaf8dbd75','2026-12-29 02:48:13.624900','2026-12-29 02:48:13.624900','b7b8acd2-b3bd-4a18-b468-3404f16f359a','{"MiB of RAM":256,"vCPUs":1,"GiB of disk":0}','[{"name":"host2","zone":"az2","weights":{"CapacityWeigher":64256.0},"score":1.0},{"name":"host1","zone":"az1","weights":{"CapacityWeigher":64000.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('170e62ca-09d1-4946-9a23-466346a5a8c4','2026-12-29 02:48:13.624903','2026-12-29 02:48:13.624903','1a352223-e5e8-4e76-b47f-cb7a3cd3bc55','{"GiB":1}','[{"name":"alpha#pool1","zone":"az1","weights":{"CapacityWeigher":199988.0},"score":0.0},{"name":"beta#pool1","zone":"az2","weights":{"CapacityWeigher":199988.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('d498f9ab-0193-47ca-8dc5-9df0234183b7','2026-12-29 02:48:13.642847','2026-12-29 02:48:13.642847','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','{"MiB of RAM":512,"vCPUs":1,"GiB of disk":5}','[{"name":"host1","zone":"az1","reason":"is preferred for this request, whatever its score","weights":{"CapacityWeigher":64000.0},"score":0.0},{"name":"host2","zone":"az2","weights":{"CapacityWeigher":64000.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('03d13671-b272-46bf-9876-a3afe990f2ec','2026-12-29 02:48:13.683011','2026-12-29 02:48:13.683011','d879c866-5dcf-4e49-a359-241e73a944fb','{"GiB":1}','[{"name":"beta#pool1","zone":"az2","weights":{"CapacityWeigher":200000.0},"score":1.0},{"name":"alpha#pool1","zone":"az1","weights":{"CapacityWeigher":199999.0},"score":0.0},{"name":"alpha#pool2","zone":"az1","weights":{"CapacityWeigher":199999.0},"score":0.0},{"name":"gamma#pool1","zone":"az1","removed_by":"CapabilitiesFilter","reason":"does not offer driver_handles_share_servers=True","detail":"needs driver_handles_share_servers=True, has False"},{"name":"gamma#pool2","zone":"az1","removed_by":"CapabilitiesFilter","reason":"does not offer driver_handles_share_servers=True","detail":"needs driver_handles_share_servers=True, has False"},{"name":"delta#pool1","zone":"az2","removed_by":"CapabilitiesFilter","reason":"does not offer driver_handles_share_servers=True","detail":"needs driver_handles_share_servers=True, has False"}]');
INSERT INTO "decisions" VALUES('901a2ee8-4dc9-4170-9be4-68452dd96247','2026-12-29 02:48:13.715672','2026-12-29 02:48:13.715672','be467148-5bb9-41ad-b0cf-9f0b4ea3aefc','{"GiB":1}','[{"name":"beta#pool1","zone":"az2","weights":{"CapacityWeigher":199988.0},"score":1.0},{"name":"alpha#pool1","zone":"az1","weights":{"CapacityWeigher":199987.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('3ab4d9ec-be61-4195-b04c-593a18fd9204','2026-12-29 02:48:13.732260','2026-12-29 02:48:13.732260','0d0ef36a-e907-4b44-badb-b10a41f084c5','{"GiB":1}','[{"name":"beta#pool1","zone":"az2","weights":{"CapacityWeigher":199987.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('18232ddc-708c-45a5-8528-9f6892a51d45','2026-12-29 02:48:14.309026','2026-12-29 02:48:14.309026','f9bed4ee-0816-4a88-b2d6-1917071c8beb','{"MiB of RAM":256,"vCPUs":1,"GiB of disk":0}','[{"name":"host2","zone":"az2","weights":{"CapacityWeigher":64000.0},"score":1.0},{"name":"host1","zone":"az1","weights":{"CapacityWeigher":63488.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('463d56da-0059-482e-b8ee-b680a24dd6c8','2026-12-29 02:48:14.309029','2026-12-29 02:48:14.309029','96f56139-61f7-4195-b815-b6504309d8c8','{"GiB":1}','[{"name":"alpha#pool1","zone":"az1","weights":{"CapacityWeigher":199988.0},"score":1.0},{"name":"beta#pool1","zone":"az2","weights":{"CapacityWeigher":199987.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('01e6ec28-ea32-4063-a7af-6d3d17fd1ab5','2026-12-29 02:48:14.337322','2026-12-29 02:48:14.337322','22b276dc-e1b0-4036-8059-fdcae15c38f2','{"MiB of RAM":512,"vCPUs":1,"GiB of disk":5}','[{"name":"host2","zone":"az2","reason":"is preferred for this request, whatever its score","weights":{"CapacityWeigher":63744.0},"score":1.0},{"name":"host1","zone":"az1","weights":{"CapacityWeigher":63488.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('21897929-e22f-4db3-8c32-2a293401c3a3','2026-12-29 02:48:14.363232','2026-12-29 02:48:14.363232','c112b8c8-c6d5-4587-aea6-66ebbac35475','{"GiB":1}','[{"name":"alpha#pool1","zone":"az1","weights":{"CapacityWeigher":199999.0},"score":0.0},{"name":"alpha#pool2","zone":"az1","weights":{"CapacityWeigher":199999.0},"score":0.0},{"name":"beta#pool1","zone":"az2","weights":{"CapacityWeigher":199999.0},"score":0.0},{"name":"gamma#pool1","zone":"az1","removed_by":"CapabilitiesFilter","reason":"does not offer driver_handles_share_servers=True","detail":"needs driver_handles_share_servers=True, has False"},{"name":"gamma#pool2","zone":"az1","removed_by":"CapabilitiesFilter","reason":"does not offer driver_handles_share_servers=True","detail":"needs driver_handles_share_servers=True, has False"},{"name":"delta#pool1","zone":"az2","removed_by":"CapabilitiesFilter","reason":"does not offer driver_handles_share_servers=True","detail":"needs driver_handles_share_servers=True, has False"}]');
INSERT INTO "decisions" VALUES('c1cc73b1-54da-4a19-958e-78d8af811802','2026-12-29 02:48:14.411695','2026-12-29 02:48:14.411695','a5f430c2-8b3b-4c94-b078-19150d3db854','{"GiB":1}','[{"name":"alpha#pool1","zone":"az1","weights":{"CapacityWeigher":199987.0},"score":0.0},{"name":"beta#pool1","zone":"az2","weights":{"CapacityWeigher":199987.0},"score":0.0}]');
INSERT INTO "decisions" VALUES('de6d2442-ff06-4b44-817e-8a72af8c7b4c','2026-12-29 02:48:14.426329','2026-12-29 02:48:14.426329','fa53f73b-ec53-46de-843d-ec794beb9a56','{"GiB":1}','[{"name":"beta#pool1","zone":"az2","weights":{"CapacityWeigher":199987.0},"score":0.0}]');
CREATE TABLE disabled_compute_hosts (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	reason TEXT, 
	CONSTRAINT pk_disabled_compute_hosts PRIMARY KEY (id)
);
INSERT INTO "disabled_compute_hosts" VALUES('host2','2026-12-29 02:48:14.440730','2026-12-29 02:48:14.440730',NULL);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	created_at DATETIME NOT NULL, 
	event_type TEXT NOT NULL, 
	project_id TEXT NOT NULL, 
	resource_id TEXT NOT NULL, 
	operation_id TEXT, 
	request_id TEXT
);
INSERT INTO "events" VALUES(262,'2026-12-29 02:48:13.603102','network.create.end','df6e41f09a6045d691346d0f6019e885','86dca508-4b78-48aa-a53a-269bd31e5eaa',NULL,'req-268ed085-5d78-4707-801b-7eea6c5c004b');
INSERT INTO "events" VALUES(263,'2026-12-29 02:48:13.616300','subnet.create.end','df6e41f09a6045d691346d0f6019e885','f0b75281-de95-4e3c-92f5-7a30b6b73150',NULL,'req-f85e59c5-9c2a-44c1-b1ed-9189f65ac248');
INSERT INTO "events" VALUES(264,'2026-12-29 02:48:13.624899','volume.attach.start','df6e41f09a6045d691346d0f6019e885','a38111d3-a5e6-4b10-99bf-4b8bf3827e06',NULL,'req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f');
INSERT INTO "events" VALUES(265,'2026-12-29 02:48:13.624899','volume.create.start','df6e41f09a6045d691346d0f6019e885','1a352223-e5e8-4e76-b47f-cb7a3cd3bc55','volume.create.v1:3d6fa721-9b52-4b00-963e-0c0747220e88','req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f');
INSERT INTO "events" VALUES(266,'2026-12-29 02:48:13.624899','port.create.end','df6e41f09a6045d691346d0f6019e885','6abfa693-ae0b-468c-a04f-7f868ed26fb8',NULL,'req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f');
INSERT INTO "events" VALUES(267,'2026-12-29 02:48:13.624899','server.create.start','df6e41f09a6045d691346d0f6019e885','b7b8acd2-b3bd-4a18-b468-3404f16f359a','server.create.v1:2f94362f-bd76-4486-b10c-adf1650d53aa','req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f');
INSERT INTO "events" VALUES(268,'2026-12-29 02:48:13.642846','server.resize.start','df6e41f09a6045d691346d0f6019e885','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','server.resize.v1:45c380c4-fc99-4359-a9f6-08d89e4b15b5','req-5e175aa0-0b6c-4d8c-b050-14b50dab565c');
INSERT INTO "events" VALUES(269,'2026-12-29 02:48:13.657509','volume.attach.start','df6e41f09a6045d691346d0f6019e885','4e3376dc-1185-4178-9645-5e582383f2f5',NULL,'req-b829af6f-547e-43f9-9662-6f25dc4dbafb');
INSERT INTO "events" VALUES(270,'2026-12-29 02:48:13.657509','volume.attach_to_guest.start','df6e41f09a6045d691346d0f6019e885','11a2303d-4521-4443-8fd6-893b079e6f6a','volume.attach_to_guest.v1:266828fd-adc6-433c-8059-60525050b6db','req-b829af6f-547e-43f9-9662-6f25dc4dbafb');
INSERT INTO "events" VALUES(271,'2026-12-29 02:48:13.669585','image.delete.start','df6e41f09a6045d691346d0f6019e885','84f7690f-923e-4f45-8492-ca0e9d21711a','image.delete.v1:044f0241-9d7f-455d-a0ee-8f12c034c53c','req-da2dbb27-9a16-4e95-8f9d-34ee602a7f1d');
INSERT INTO "events" VALUES(272,'2026-12-29 02:48:13.683011','share.server.create.start','df6e41f09a6045d691346d0f6019e885','fd068e35-af34-4c61-ac86-e991ec90fb9b','share.server.create.v1:d50b52a6-508a-409d-8b1c-18c6b7582db8','req-ae794bdc-6f53-4d10-9055-072f9d910d1a');
INSERT INTO "events" VALUES(273,'2026-12-29 02:48:13.683011','share.create.start','df6e41f09a6045d691346d0f6019e885','0d2834ac-a65c-45b2-8b51-de144ae4c10e','share.create.v1:c0c99154-0c9f-44a9-94df-e383d59d9a85','req-ae794bdc-6f53-4d10-9055-072f9d910d1a');
INSERT INTO "events" VALUES(274,'2026-12-29 02:48:13.702530','share.replica.promote.start','df6e41f09a6045d691346d0f6019e885','8a77b0a0-1117-4646-bcb1-da37004f57fb','share.replica.promote.v1:27d534dc-27e4-4d50-af80-33872f6087a9','req-b5ed1784-1522-4978-8fed-d56d6a8c033e');
INSERT INTO "events" VALUES(275,'2026-12-29 02:48:13.715672','volume.create.start','df6e41f09a6045d691346d0f6019e885','be467148-5bb9-41ad-b0cf-9f0b4ea3aefc','volume.create.v1:7f879e6e-a94a-42b9-a8b6-298f5669e954','req-44631001-5c1d-43ed-b2e7-3028f5795eba');
INSERT INTO "events" VALUES(276,'2026-12-29 02:48:13.732260','volume.retype.start','df6e41f09a6045d691346d0f6019e885','0d0ef36a-e907-4b44-badb-b10a41f084c5','volume.retype.v1:ae51480b-72b2-4acc-8da0-2b8f5d82c2cb','req-6faed0c0-04ca-4045-9375-be3fcdf23dda');
INSERT INTO "events" VALUES(277,'2026-12-29 02:48:13.923537','volume.create.end','df6e41f09a6045d691346d0f6019e885','1a352223-e5e8-4e76-b47f-cb7a3cd3bc55','volume.create.v1:3d6fa721-9b52-4b00-963e-0c0747220e88','req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f');
INSERT INTO "events" VALUES(278,'2026-12-29 02:48:14.012807','port.create.end','df6e41f09a6045d691346d0f6019e885','f787917f-0b24-4d73-9642-2ca38bbddefb',NULL,'req-ae794bdc-6f53-4d10-9055-072f9d910d1a');
INSERT INTO "events" VALUES(279,'2026-12-29 02:48:14.066883','server.shutdown.clean','df6e41f09a6045d691346d0f6019e885','bb1bad02-262b-47a4-9d8b-8d5e0b446c76',NULL,'req-5e175aa0-0b6c-4d8c-b050-14b50dab565c');
INSERT INTO "events" VALUES(280,'2026-12-29 02:48:14.073734','volume.attach.start','df6e41f09a6045d691346d0f6019e885','1a352223-e5e8-4e76-b47f-cb7a3cd3bc55',NULL,'req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f');
INSERT INTO "events" VALUES(281,'2026-12-29 02:48:14.291302','network.create.end','df6e41f09a6045d691346d0f6019e885','c27d9cd9-b9c0-409f-ae72-f1bbe0402e7e',NULL,'req-b3556434-88d4-48be-92aa-422c49638430');
INSERT INTO "events" VALUES(282,'2026-12-29 02:48:14.297157','subnet.create.end','df6e41f09a6045d691346d0f6019e885','eef6c1f9-12b4-4a5c-88ed-8ff516c065af',NULL,'req-7ac6a5a3-ed27-4642-9b61-5626de45a6cb');
INSERT INTO "events" VALUES(283,'2026-12-29 02:48:14.309025','volume.attach.start','df6e41f09a6045d691346d0f6019e885','a51ce2b6-ddf9-454e-b59b-30863e044f33',NULL,'req-c3ffe0b9-d626-4a38-9413-1e12b291220b');
INSERT INTO "events" VALUES(284,'2026-12-29 02:48:14.309025','volume.create.start','df6e41f09a6045d691346d0f6019e885','96f56139-61f7-4195-b815-b6504309d8c8','volume.create.v1:55d6c58a-8a72-4d68-b4da-def1f0d6a056','req-c3ffe0b9-d626-4a38-9413-1e12b291220b');
INSERT INTO "events" VALUES(285,'2026-12-29 02:48:14.309025','port.create.end','df6e41f09a6045d691346d0f6019e885','6e243a87-4625-42e8-bbd8-ad52aa439f45',NULL,'req-c3ffe0b9-d626-4a38-9413-1e12b291220b');
INSERT INTO "events" VALUES(286,'2026-12-29 02:48:14.309025','server.create.start','df6e41f09a6045d691346d0f6019e885','f9bed4ee-0816-4a88-b2d6-1917071c8beb','server.create.v1:dc570b23-227f-4b0d-afca-a3aaa2411d83','req-c3ffe0b9-d626-4a38-9413-1e12b291220b');
INSERT INTO "events" VALUES(287,'2026-12-29 02:48:14.337321','server.resize.start','df6e41f09a6045d691346d0f6019e885','22b276dc-e1b0-4036-8059-fdcae15c38f2','server.resize.v1:b3551194-0d68-4bdf-b886-b42c0bcdedf9','req-f635065a-49b0-4198-87a8-3aab6381ce71');
INSERT INTO "events" VALUES(288,'2026-12-29 02:48:14.346760','volume.attach.start','df6e41f09a6045d691346d0f6019e885','c7caea65-f329-4e08-a5ba-13a2273c5401',NULL,'req-2a74c39b-f846-4f67-b35e-bf69c68cb93d');
INSERT INTO "events" VALUES(289,'2026-12-29 02:48:14.346760','volume.attach_to_guest.start','df6e41f09a6045d691346d0f6019e885','b27aeea9-03ea-4e18-93c8-10d9d3552cf0','volume.attach_to_guest.v1:a756ac6d-c24f-49d1-b66b-9ed88ba0ca4a','req-2a74c39b-f846-4f67-b35e-bf69c68cb93d');
INSERT INTO "events" VALUES(290,'2026-12-29 02:48:14.354307','image.delete.start','df6e41f09a6045d691346d0f6019e885','b1d1f963-928b-49dd-8cc7-956d0c38e736','image.delete.v1:607c9e00-9075-4419-9d70-6e04e9d6d33a','req-c8326342-4a05-40bb-affd-6188012724ee');
INSERT INTO "events" VALUES(291,'2026-12-29 02:48:14.363232','share.server.create.start','df6e41f09a6045d691346d0f6019e885','6ce12fa6-3339-4786-b3b7-1bf8b05af38b','share.server.create.v1:33aa38ab-7195-473c-98a3-d2af2ff01f0e','req-87f7b87d-bcc4-405d-805b-e6f2e8d36bd8');
INSERT INTO "events" VALUES(292,'2026-12-29 02:48:14.363232','share.create.start','df6e41f09a6045d691346d0f6019e885','4b36380f-e32f-4a0b-ae7b-f7328e93a6a5','share.create.v1:31470204-5e0e-446c-9ace-82c56ed38623','req-87f7b87d-bcc4-405d-805b-e6f2e8d36bd8');
INSERT INTO "events" VALUES(293,'2026-12-29 02:48:14.393033','share.replica.promote.start','df6e41f09a6045d691346d0f6019e885','35790413-21d4-4b32-8f6f-4d57da427ed1','share.replica.promote.v1:9aa98d5c-bade-4a9c-9aa6-bbd7dc6dc5a3','req-d15c5e5f-1233-4740-a22f-18f5366babc5');
INSERT INTO "events" VALUES(294,'2026-12-29 02:48:14.411695','volume.create.start','df6e41f09a6045d691346d0f6019e885','a5f430c2-8b3b-4c94-b078-19150d3db854','volume.create.v1:9ab4bb8f-8f08-4dfb-a975-ac0460dd3709','req-1ad9dd8e-6b78-4a19-95a4-0262ac3ad03b');
INSERT INTO "events" VALUES(295,'2026-12-29 02:48:14.426329','volume.retype.start','df6e41f09a6045d691346d0f6019e885','fa53f73b-ec53-46de-843d-ec794beb9a56','volume.retype.v1:5e2f3b2d-228d-46e4-a128-4a6e7894ab24','req-ab6dafc5-c4bd-4c18-844e-f46f2ce0869a');
CREATE TABLE export_locations (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	instance_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	preferred BOOLEAN NOT NULL, 
	CONSTRAINT pk_export_locations PRIMARY KEY (id)
);
INSERT INTO "export_locations" VALUES('0d85a3ba-fbc6-48d8-b598-ce4adf802487','2026-12-29 02:48:06.473598','2026-12-29 02:48:06.473598','c89a4a61-31c3-4b7e-9f42-6f2a11157dee','172.24.4.4:/share-c89a4a61-31c3-4b7e-9f42-6f2a11157dee',1);
INSERT INTO "export_locations" VALUES('a3d0a09d-3cf3-467e-bc7f-6a9314bd5d6d','2026-12-29 02:48:06.587584','2026-12-29 02:48:06.587584','0c9cc70b-f2cf-5a78-b91e-2e19d0a8c9fd','172.24.4.4:/snapshot-0c9cc70b-f2cf-5a78-b91e-2e19d0a8c9fd',1);
INSERT INTO "export_locations" VALUES('a966b768-1944-49ab-ad6d-1e4245963590','2026-12-29 02:48:06.790737','2026-12-29 02:48:06.790737','ca2bb426-e1c1-51da-9293-829a9f878657','172.24.4.5:/snapshot-ca2bb426-e1c1-51da-9293-829a9f878657',1);
INSERT INTO "export_locations" VALUES('1f5ecd15-e134-49d5-99f2-1fdefcf92b20','2026-12-29 02:48:06.808712','2026-12-29 02:48:06.808712','9fe0800c-a08e-4efa-9d19-307505c87fd9','172.24.4.5:/share-9fe0800c-a08e-4efa-9d19-307505c87fd9',1);
INSERT INTO "export_locations" VALUES('8092134e-e1de-484a-bfb6-df3a01d7cba3','2026-12-29 02:48:07.203216','2026-12-29 02:48:07.203216','99507bf6-0b3d-421e-bc90-ff6a6ea9d310','10.0.0.2:/share-99507bf6-0b3d-421e-bc90-ff6a6ea9d310',1);
INSERT INTO "export_locations" VALUES('1d3947c1-19b5-4aa6-aeae-852589d87eec','2026-12-29 02:48:07.391799','2026-12-29 02:48:07.391799','bc37ed53-a547-4606-8a03-8be4de3f047f','172.24.4.4:/share-bc37ed53-a547-4606-8a03-8be4de3f047f',1);
INSERT INTO "export_locations" VALUES('e7de5b57-e83c-4ebc-9f50-97d49ee7ed27','2026-12-29 02:48:10.345593','2026-12-29 02:48:10.345593','bce2aa2e-24b4-40c4-8201-13eae54d9cd0','10.0.0.2:/share-bce2aa2e-24b4-40c4-8201-13eae54d9cd0',1);
INSERT INTO "export_locations" VALUES('fb81b574-5e06-440a-a8d0-c578e6670660','2026-12-29 02:48:10.454677','2026-12-29 02:48:10.454677','11afa169-ffe4-48c2-bf4e-fc98d8f06699','172.24.4.6:/share-11afa169-ffe4-48c2-bf4e-fc98d8f06699',1);
INSERT INTO "export_locations" VALUES('2ebc7f55-453f-4532-bbdc-458b54cc3023','2026-12-29 02:48:10.589879','2026-12-29 02:48:10.589879','c9cc940f-8cb8-562d-9b63-4ff8cbfbaabf','172.24.4.6:/snapshot-c9cc940f-8cb8-562d-9b63-4ff8cbfbaabf',1);
INSERT INTO "export_locations" VALUES('64573155-fcbf-4ef5-8700-0c2827f28bc2','2026-12-29 02:48:10.655467','2026-12-29 02:48:10.655467','5481042e-655b-59a7-9699-0b8f06f75cf0','172.24.4.7:/snapshot-5481042e-655b-59a7-9699-0b8f06f75cf0',1);
INSERT INTO "export_locations" VALUES('e3170341-1609-4d4e-8366-6925a541e28e','2026-12-29 02:48:10.660651','2026-12-29 02:48:10.660651','9fa0a09a-2865-48cd-beb7-2ae344595e0d','172.24.4.7:/share-9fa0a09a-2865-48cd-beb7-2ae344595e0d',1);
INSERT INTO "export_locations" VALUES('5054ede9-4706-4ea3-9b46-a2116010d6d2','2026-12-29 02:48:11.755914','2026-12-29 02:48:11.755914','dd8b0351-14d8-4a8d-b12d-ad3226cf7696','172.24.4.6:/share-dd8b0351-14d8-4a8d-b12d-ad3226cf7696',1);
INSERT INTO "export_locations" VALUES('0c7c7be7-4d52-4b59-8d8a-847ec5eadeab','2026-12-29 02:48:11.918118','2026-12-29 02:48:11.918118','94dbbad9-89f1-5b8a-b8c2-3f5ad71ab026','172.24.4.6:/snapshot-94dbbad9-89f1-5b8a-b8c2-3f5ad71ab026',1);
INSERT INTO "export_locations" VALUES('70b66d61-1d6a-4978-b312-8ef47d7a3c07','2026-12-29 02:48:12.023223','2026-12-29 02:48:12.023223','fba2fe71-2e9a-5e59-a9cc-23400c29597c','172.24.4.7:/snapshot-fba2fe71-2e9a-5e59-a9cc-23400c29597c',1);
INSERT INTO "export_locations" VALUES('902b44eb-e50e-4f1c-a633-d9c830fe073d','2026-12-29 02:48:12.039798','2026-12-29 02:48:12.039798','9eb734c2-2f4a-45b3-8082-72cae23a2777','172.24.4.7:/share-9eb734c2-2f4a-45b3-8082-72cae23a2777',1);
INSERT INTO "export_locations" VALUES('d79603fd-c65d-4711-bbbf-0ac1f4dec10f','2026-12-29 02:48:13.029960','2026-12-29 02:48:13.029960','9186fba1-fd6f-41fb-8fdd-754b56ea7b8a','172.24.4.6:/share-9186fba1-fd6f-41fb-8fdd-754b56ea7b8a',1);
INSERT INTO "export_locations" VALUES('331e6726-8c96-40e7-b636-e075961ed6fd','2026-12-29 02:48:13.131496','2026-12-29 02:48:13.131496','d23fbe02-14a1-5bec-9d19-dbd53d158847','172.24.4.6:/snapshot-d23fbe02-14a1-5bec-9d19-dbd53d158847',1);
INSERT INTO "export_locations" VALUES('7f5b8197-69b1-479d-bc61-ea66770d1919','2026-12-29 02:48:13.170201','2026-12-29 02:48:13.170201','9a041275-b4f7-585d-bc48-08a0515bdbf6','172.24.4.7:/snapshot-9a041275-b4f7-585d-bc48-08a0515bdbf6',1);
INSERT INTO "export_locations" VALUES('c50c58b3-bbb0-4ac8-9c03-44035ce8d1d0','2026-12-29 02:48:13.175067','2026-12-29 02:48:13.175067','a944a88a-110f-4139-b05f-5167f08ac69b','172.24.4.7:/share-a944a88a-110f-4139-b05f-5167f08ac69b',1);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE flavors (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	ram BIGINT NOT NULL, 
	vcpus BIGINT NOT NULL, 
	disk BIGINT NOT NULL, 
	ephemeral BIGINT NOT NULL, 
	swap BIGINT NOT NULL, 
	rxtx_factor TEXT NOT NULL, 
	is_public BOOLEAN NOT NULL, 
	project_ids JSON NOT NULL, 
	extra_specs JSON NOT NULL, 
	CONSTRAINT pk_flavors PRIMARY KEY (id), 
	CONSTRAINT uq_flavors_name UNIQUE (name)
);
INSERT INTO "flavors" VALUES('42','2026-12-29 02:48:04.704600','2026-12-29 02:48:04.704600','m1.nano',192,1,1,0,0,'1.0',1,'[]','{}');
INSERT INTO "flavors" VALUES('84','2026-12-29 02:48:04.704601','2026-12-29 02:48:04.704601','m1.micro',256,1,1,0,0,'1.0',1,'[]','{}');
INSERT INTO "flavors" VALUES('1','2026-12-29 02:48:04.704602','2026-12-29 02:48:04.704602','m1.tiny',512,1,5,0,0,'1.0',1,'[]','{}');
INSERT INTO "flavors" VALUES('2','2026-12-29 02:48:04.704603','2026-12-29 02:48:04.704603','m1.small',2048,1,20,0,0,'1.0',1,'[]','{}');
INSERT INTO "flavors" VALUES('3','2026-12-29 02:48:04.704604','2026-12-29 02:48:04.704604','m1.medium',4096,2,40,0,0,'1.0',1,'[]','{}');
INSERT INTO "flavors" VALUES('4','2026-12-29 02:48:04.704605','2026-12-29 02:48:04.704605','m1.large',8192,4,80,0,0,'1.0',1,'[]','{}');
INSERT INTO "flavors" VALUES('6111dc9c-d9ee-47ab-98bc-313c2b89175b','2026-12-29 02:48:07.509188','2026-12-29 02:48:07.519977','c89a1cc2261c4965bb9c2fa8007e27db',192,1,1,0,0,'1.0',0,'["c89a1cc2261c4965bb9c2fa8007e27db"]','{"key":"old"}');
CREATE TABLE floating_ips (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	floating_network_id TEXT NOT NULL, 
	floating_ip_address TEXT NOT NULL, 
	port_id TEXT, 
	fixed_ip_address TEXT, 
	router_id TEXT, 
	CONSTRAINT pk_floating_ips PRIMARY KEY (id), 
	CONSTRAINT fk_floating_ips_floating_network_id FOREIGN KEY(floating_network_id) REFERENCES networks (id), 
	CONSTRAINT fk_floating_ips_port_id FOREIGN KEY(port_id) REFERENCES ports (id), 
	CONSTRAINT fk_floating_ips_router_id FOREIGN KEY(router_id) REFERENCES routers (id)
);
INSERT INTO "floating_ips" VALUES('768759fe-c891-4fa1-97fe-e7dff44a7493','2026-12-29 02:48:05.592101','2026-12-29 02:48:05.592104','c89a1cc2261c4965bb9c2fa8007e27db','','','6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','172.24.4.3',NULL,NULL,NULL);
CREATE TABLE guests (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	server_id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	host TEXT NOT NULL, 
	takes_room BOOLEAN NOT NULL, 
	source_id TEXT, 
	admin_password TEXT, 
	flavor_id TEXT NOT NULL, 
	ram BIGINT NOT NULL, 
	vcpus BIGINT NOT NULL, 
	disk BIGINT NOT NULL, 
	ephemeral BIGINT NOT NULL, 
	swap BIGINT NOT NULL, 
	image_id TEXT, 
	image_properties JSON NOT NULL, 
	CONSTRAINT pk_guests PRIMARY KEY (id)
);
INSERT INTO "guests" VALUES('fc6fec90-8eff-4bb8-bc59-198e91cbe6a2','2026-12-29 02:48:07.576980','2026-12-29 02:48:07.658681','fc6fec90-8eff-4bb8-bc59-198e91cbe6a2','main','host1',1,'b70e3620-d783-4943-a5ce-dcc6a9676ef7',NULL,'84',256,1,1,0,0,'b70e3620-d783-4943-a5ce-dcc6a9676ef7','{"image_id":"b70e3620-d783-4943-a5ce-dcc6a9676ef7","min_ram":"0"}');
INSERT INTO "guests" VALUES('e55a4747-77e6-48b8-bedb-e30ddc300fc1-14afcafd','2026-12-29 02:48:08.517134','2026-12-29 02:48:08.707656','e55a4747-77e6-48b8-bedb-e30ddc300fc1','main','host1',1,NULL,NULL,'84',256,1,1,0,0,'2aba4648-89ba-44db-9e85-2cf76af670e3','{"image_id":"2aba4648-89ba-44db-9e85-2cf76af670e3","min_ram":"0"}');
INSERT INTO "guests" VALUES('256ad46c-fc52-4794-97d1-0895c6a0f169','2026-12-29 02:48:09.393326','2026-12-29 02:48:09.445253','256ad46c-fc52-4794-97d1-0895c6a0f169','main','host2',1,NULL,NULL,'84',256,1,0,0,0,NULL,'{"image_id":"fa51aa71-5ccd-4859-a35f-acff58168367","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}');
INSERT INTO "guests" VALUES('05a08639-5177-43da-af4b-e95279c2244c','2026-12-29 02:48:09.564745','2026-12-29 02:48:09.797572','05a08639-5177-43da-af4b-e95279c2244c','previous','host2',1,'0edde3a4-782b-483f-ae30-7b6bc3e2c4aa',NULL,'84',256,1,1,0,0,'0edde3a4-782b-483f-ae30-7b6bc3e2c4aa','{"image_id":"0edde3a4-782b-483f-ae30-7b6bc3e2c4aa","min_ram":"0"}');
INSERT INTO "guests" VALUES('05a08639-5177-43da-af4b-e95279c2244c-96b33ac9','2026-12-29 02:48:09.766124','2026-12-29 02:48:09.797573','05a08639-5177-43da-af4b-e95279c2244c','main','host2',1,NULL,NULL,'1',512,1,5,0,0,'0edde3a4-782b-483f-ae30-7b6bc3e2c4aa','{"image_id":"0edde3a4-782b-483f-ae30-7b6bc3e2c4aa","min_ram":"0"}');
INSERT INTO "guests" VALUES('2c41b5e7-d031-4c1c-8b79-27ae40613606','2026-12-29 02:48:09.867492','2026-12-29 02:48:09.887510','2c41b5e7-d031-4c1c-8b79-27ae40613606','main','host1',1,'6b0af061-42bb-4529-9d3f-16272418b1ed',NULL,'84',256,1,1,0,0,'6b0af061-42bb-4529-9d3f-16272418b1ed','{"image_id":"6b0af061-42bb-4529-9d3f-16272418b1ed","min_ram":"0"}');
INSERT INTO "guests" VALUES('bb1bad02-262b-47a4-9d8b-8d5e0b446c76','2026-12-29 02:48:11.415351','2026-12-29 02:48:14.139989','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','previous','host1',1,'c3ae1978-a3fb-4b3e-88a9-34eec14d210e',NULL,'84',256,1,1,0,0,'c3ae1978-a3fb-4b3e-88a9-34eec14d210e','{"image_id":"c3ae1978-a3fb-4b3e-88a9-34eec14d210e","min_ram":"0"}');
INSERT INTO "guests" VALUES('436ec940-4740-4512-b229-a11838679c87','2026-12-29 02:48:11.538980','2026-12-29 02:48:11.571620','436ec940-4740-4512-b229-a11838679c87','main','host1',1,'cbd92d4b-a790-4c43-9e8d-ef0007bc9738',NULL,'84',256,1,1,0,0,'cbd92d4b-a790-4c43-9e8d-ef0007bc9738','{"image_id":"cbd92d4b-a790-4c43-9e8d-ef0007bc9738","min_ram":"0"}');
INSERT INTO "guests" VALUES('22b276dc-e1b0-4036-8059-fdcae15c38f2','2026-12-29 02:48:12.544741','2026-12-29 02:48:12.574365','22b276dc-e1b0-4036-8059-fdcae15c38f2','main','host2',1,'119e22b1-f8aa-4769-ab09-55fd9e3cef89',NULL,'84',256,1,1,0,0,'119e22b1-f8aa-4769-ab09-55fd9e3cef89','{"image_id":"119e22b1-f8aa-4769-ab09-55fd9e3cef89","min_ram":"0"}');
INSERT INTO "guests" VALUES('b954b3a4-5278-4d4a-bd62-d0fa3a1967ee','2026-12-29 02:48:12.652995','2026-12-29 02:48:12.719466','b954b3a4-5278-4d4a-bd62-d0fa3a1967ee','main','host1',1,'4d6d06a6-3008-4390-902d-1c2d4a369eb8',NULL,'84',256,1,1,0,0,'4d6d06a6-3008-4390-902d-1c2d4a369eb8','{"image_id":"4d6d06a6-3008-4390-902d-1c2d4a369eb8","min_ram":"0"}');
INSERT INTO "guests" VALUES('b7b8acd2-b3bd-4a18-b468-3404f16f359a','2026-12-29 02:48:13.624908','2026-12-29 02:48:13.981806','b7b8acd2-b3bd-4a18-b468-3404f16f359a','main','host2',1,NULL,NULL,'84',256,1,0,0,0,NULL,'{"image_id":"a393c1ba-7de1-40a3-bdfa-5eeb392b92c5","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}');
INSERT INTO "guests" VALUES('bb1bad02-262b-47a4-9d8b-8d5e0b446c76-8085e8e0','2026-12-29 02:48:13.642848','2026-12-29 02:48:14.139990','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','main','host1',1,NULL,NULL,'1',512,1,5,0,0,'c3ae1978-a3fb-4b3e-88a9-34eec14d210e','{"image_id":"c3ae1978-a3fb-4b3e-88a9-34eec14d210e","min_ram":"0"}');
INSERT INTO "guests" VALUES('f9bed4ee-0816-4a88-b2d6-1917071c8beb','2026-12-29 02:48:14.309034','2026-12-29 02:48:14.309034','f9bed4ee-0816-4a88-b2d6-1917071c8beb','main','host2',1,NULL,'fnRHkOJz8ZMr','84',256,1,0,0,0,NULL,'{"image_id":"65de2cda-a0fa-4e07-813c-d155c50efa06","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}');
INSERT INTO "guests" VALUES('22b276dc-e1b0-4036-8059-fdcae15c38f2-ba6559dc','2026-12-29 02:48:14.337323','2026-12-29 02:48:14.337323','22b276dc-e1b0-4036-8059-fdcae15c38f2','next','host2',1,NULL,NULL,'1',512,1,5,0,0,'119e22b1-f8aa-4769-ab09-55fd9e3cef89','{"image_id":"119e22b1-f8aa-4769-ab09-55fd9e3cef89","min_ram":"0"}');
CREATE TABLE image_members (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	image_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	CONSTRAINT pk_image_members PRIMARY KEY (id), 
	CONSTRAINT fk_image_members_image_id FOREIGN KEY(image_id) REFERENCES images (id), 
	CONSTRAINT uq_image_members_project_id_image_id UNIQUE (project_id, image_id)
);
INSERT INTO "image_members" VALUES('2761076e-8057-4b37-9766-7da39789e609','2026-12-29 02:48:05.424794','2026-12-29 02:48:05.424794','c89a1cc2261c4965bb9c2fa8007e27db','22289857-ce12-4d6c-958b-d364d1a8ed12','pending');
CREATE TABLE images (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	name TEXT, 
	visibility TEXT NOT NULL, 
	protected BOOLEAN NOT NULL, 
	os_hidden BOOLEAN NOT NULL, 
	disk_format TEXT, 
	container_format TEXT, 
	min_disk BIGINT NOT NULL, 
	min_ram BIGINT NOT NULL, 
	tags JSON NOT NULL, 
	properties JSON NOT NULL, 
	node TEXT, 
	size BIGINT, 
	virtual_size BIGINT, 
	md5 TEXT, 
	sha512 TEXT, 
	CONSTRAINT pk_images PRIMARY KEY (id)
);
INSERT INTO "images" VALUES('22289857-ce12-4d6c-958b-d364d1a8ed12','2026-12-29 02:48:05.254274','2026-12-29 02:48:05.407362','c89a1cc2261c4965bb9c2fa8007e27db','active',NULL,NULL,'old','shared',0,0,'raw','bare',0,0,'["tag"]','{"note":"old"}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('b70e3620-d783-4943-a5ce-dcc6a9676ef7','2026-12-29 02:48:07.542612','2026-12-29 02:48:07.564328','c89a1cc2261c4965bb9c2fa8007e27db','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('2aba4648-89ba-44db-9e85-2cf76af670e3','2026-12-29 02:48:08.301637','2026-12-29 02:48:08.332384','c89a1cc2261c4965bb9c2fa8007e27db','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('fa51aa71-5ccd-4859-a35f-acff58168367','2026-12-29 02:48:09.176627','2026-12-29 02:48:09.205589','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('0edde3a4-782b-483f-ae30-7b6bc3e2c4aa','2026-12-29 02:48:09.531161','2026-12-29 02:48:09.558987','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('6b0af061-42bb-4529-9d3f-16272418b1ed','2026-12-29 02:48:09.839628','2026-12-29 02:48:09.862759','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('206558de-6212-48ae-b21d-759880ed2fa0','2026-12-29 02:48:10.741626','2026-12-29 02:48:10.775025','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('a393c1ba-7de1-40a3-bdfa-5eeb392b92c5','2026-12-29 02:48:11.174338','2026-12-29 02:48:11.203216','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('c3ae1978-a3fb-4b3e-88a9-34eec14d210e','2026-12-29 02:48:11.369731','2026-12-29 02:48:11.399491','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('cbd92d4b-a790-4c43-9e8d-ef0007bc9738','2026-12-29 02:48:11.516986','2026-12-29 02:48:11.533050','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('84f7690f-923e-4f45-8492-ca0e9d21711a','2026-12-29 02:48:11.634021','2026-12-29 02:48:13.669585','df6e41f09a6045d691346d0f6019e885','pending_delete','image.delete.v1:044f0241-9d7f-455d-a0ee-8f12c034c53c',NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('342f60eb-fe5c-45f8-b590-f435309dc6ac','2026-12-29 02:48:12.072590','2026-12-29 02:48:12.095664','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('65de2cda-a0fa-4e07-813c-d155c50efa06','2026-12-29 02:48:12.266087','2026-12-29 02:48:12.296093','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('119e22b1-f8aa-4769-ab09-55fd9e3cef89','2026-12-29 02:48:12.509033','2026-12-29 02:48:12.538028','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('4d6d06a6-3008-4390-902d-1c2d4a369eb8','2026-12-29 02:48:12.627226','2026-12-29 02:48:12.644398','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('b1d1f963-928b-49dd-8cc7-956d0c38e736','2026-12-29 02:48:12.878237','2026-12-29 02:48:14.354307','df6e41f09a6045d691346d0f6019e885','pending_delete','image.delete.v1:607c9e00-9075-4419-9d70-6e04e9d6d33a',NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
INSERT INTO "images" VALUES('6f5ade8d-5284-4c48-9a78-4d97294714d5','2026-12-29 02:48:13.199019','2026-12-29 02:48:13.222211','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,NULL,'shared',0,0,'raw','bare',0,0,'[]','{}','skerry',1048576,1048576,'b6d81b360a5672d80c27430f39153e2c','d6292685b380e338e025b3415a90fe8f9d39a46e7bdba8cb78c50a338cefca741f69e4e46411c32de1afdedfb268e579a51f81ff85e56f55b0ee7c33fe8c25c9');
CREATE TABLE key_pairs (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	public_key TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	CONSTRAINT pk_key_pairs PRIMARY KEY (id), 
	CONSTRAINT uq_key_pairs_user_id_name UNIQUE (user_id, name)
);
INSERT INTO "key_pairs" VALUES('93ceface-1433-472c-be1f-77da024593d8','2026-12-29 02:48:08.243648','2026-12-29 02:48:08.243648','88456e37765d4dd6a31f1fdecb0b5880','key-c89a1cc2261c4965bb9c2fa8007e27db','ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDerrNEExdN7c6GuuklKSbAl9+ZDATpj/v6jx6pePaGLocejGMUA8VvcZqUCqCForhuWxwPTV/3/wL8SVC+3geJDAeEo5FGPlexaMb02GThrtKSAP8Aqj7cVM9BLS57eKBwG8sm0JGaD+cIlakut+LxyqgVq5njJ/7BgwEMgRpW9OY9AaQT8jzK9Y8IODDjF8becf8yMXy3Q+bLQ2FxS8E7yBod1B7oPOpJKPgNv8XDe+WiJs+17CDFBu2+AnGl5En7TZYQwy2PmAWtHO3lZWEohMtZqLGDRqz5xewrBpZCX17pZjWJT0SFm3gWSRwLd7eGEbrnKDTM+xdKimDrIJJV Generated-by-Skerry','64:13:f6:42:07:7a:cf:1c:f5:4f:47:73:41:a6:0c:3b');
CREATE TABLE leases (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	holder TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	CONSTRAINT pk_leases PRIMARY KEY (id)
);
CREATE TABLE messages (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	service TEXT NOT NULL, 
	resource_type TEXT NOT NULL, 
	resource_id TEXT NOT NULL, 
	action TEXT NOT NULL, 
	text TEXT NOT NULL, 
	request_id TEXT, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_messages PRIMARY KEY (id)
);
INSERT INTO "messages" VALUES('edbe387f-21e7-4b4b-9f9c-21a17c5b117e','2026-12-29 02:48:05.772410','2026-12-29 02:48:05.772410','c89a1cc2261c4965bb9c2fa8007e27db','volume','VOLUME','51da8866-3436-49b0-80c7-f87080356732','volume.create','No valid host was found. Ruled out: does not offer volume_backend_name=none (2).','req-97d0f218-b585-4422-8bc7-34d7989e1bad','2027-01-28 02:48:05.772408');
INSERT INTO "messages" VALUES('394d8c22-62de-49a0-b891-91ce87763008','2026-12-29 02:48:07.413451','2026-12-29 02:48:07.413451','c89a1cc2261c4965bb9c2fa8007e27db','share','SHARE','65ce10c1-5658-47ba-b5ab-1b4ceb423f31','share.create','No valid host was found. Ruled out: does not offer driver_handles_share_servers=False (3); does not offer share_backend_name=none (3).','req-fdd59141-f6b8-4909-bfa2-c64ecce588db','2027-01-28 02:48:07.413449');
CREATE TABLE networks (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	shared BOOLEAN NOT NULL, 
	external BOOLEAN NOT NULL, 
	mtu BIGINT NOT NULL, 
	port_security_enabled BOOLEAN NOT NULL, 
	provider TEXT, 
	is_public BOOLEAN NOT NULL, 
	CONSTRAINT pk_networks PRIMARY KEY (id)
);
INSERT INTO "networks" VALUES('6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','2026-12-29 02:48:04.704591','2026-12-29 02:48:04.704591','b2d077df36594dd4b3c2aac462a7f522','public','',1,1,1500,1,NULL,1);
INSERT INTO "networks" VALUES('86e88f80-30bc-413f-97ce-319a5d4e1235','2026-12-29 02:48:05.456648','2026-12-29 02:48:05.456648','c89a1cc2261c4965bb9c2fa8007e27db','old','old',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('5e0468db-57f2-4852-811d-cf9680c9426e','2026-12-29 02:48:06.979071','2026-12-29 02:48:06.979071','c89a1cc2261c4965bb9c2fa8007e27db','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('766cbf4e-079f-4cd1-a7cc-4e6b496d39ee','2026-12-29 02:48:07.531596','2026-12-29 02:48:07.531596','c89a1cc2261c4965bb9c2fa8007e27db','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('7e7aa5b8-1fb3-49db-8e18-11235b18bfb5','2026-12-29 02:48:08.291763','2026-12-29 02:48:08.291763','c89a1cc2261c4965bb9c2fa8007e27db','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('8d732326-c6eb-4950-8a91-7d1bd227397b','2026-12-29 02:48:09.373261','2026-12-29 02:48:09.373261','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('028ebaaf-1515-43bd-af3f-54406768b43e','2026-12-29 02:48:09.518899','2026-12-29 02:48:09.518899','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('4775a7af-d6ca-477a-949f-21a1fa1c7cde','2026-12-29 02:48:09.826691','2026-12-29 02:48:09.826691','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('d342c4e2-106a-4e6e-b621-75df6c64845a','2026-12-29 02:48:10.168227','2026-12-29 02:48:10.168227','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('406b3224-bca1-4a37-aebf-44c236749be1','2026-12-29 02:48:11.356245','2026-12-29 02:48:11.356245','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('19fea7a8-b341-4967-bb32-dc44cc59abdd','2026-12-29 02:48:11.510553','2026-12-29 02:48:11.510553','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('254eb48c-5216-475d-b56b-fc9191680f95','2026-12-29 02:48:11.658706','2026-12-29 02:48:11.658706','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('55ee4293-c53c-4488-95d0-e38f3f5424fd','2026-12-29 02:48:12.480497','2026-12-29 02:48:12.480497','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('ec6a6947-beac-4f1a-b5bc-79315d2cdb3f','2026-12-29 02:48:12.620146','2026-12-29 02:48:12.620146','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('87f82629-fc85-4c20-bbb7-ab2fadc3ba91','2026-12-29 02:48:12.940640','2026-12-29 02:48:12.940640','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('86dca508-4b78-48aa-a53a-269bd31e5eaa','2026-12-29 02:48:13.603102','2026-12-29 02:48:13.603102','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
INSERT INTO "networks" VALUES('c27d9cd9-b9c0-409f-ae72-f1bbe0402e7e','2026-12-29 02:48:14.291302','2026-12-29 02:48:14.291302','df6e41f09a6045d691346d0f6019e885','net','',0,0,1500,1,NULL,0);
CREATE TABLE nodes (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	address TEXT, 
	version TEXT NOT NULL, 
	simulated BOOLEAN NOT NULL, 
	offers JSON NOT NULL, 
	beat_at DATETIME NOT NULL, 
	removed BOOLEAN NOT NULL, 
	CONSTRAINT pk_nodes PRIMARY KEY (id)
);
INSERT INTO "nodes" VALUES('skerry','2026-12-29 02:48:04.687492','2026-12-29 02:48:13.826312',NULL,'0.1.0.dev0',1,'[]','0001-01-01 00:00:00.000000',0);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('volume.create.v1:3d6fa721-9b52-4b00-963e-0c0747220e88',1,'provision','{"result":null}',NULL,NULL,1798512493914,1798512493927,'portable_json','skerry',1798512493000);
INSERT INTO "operation_outputs" VALUES('share.create.v1:c0c99154-0c9f-44a9-94df-e383d59d9a85',1,'provision','{"result":false}',NULL,NULL,1798512493943,1798512493944,'portable_json','skerry',1798512493000);
INSERT INTO "operation_outputs" VALUES('server.create.v1:2f94362f-bd76-4486-b10c-adf1650d53aa',1,'prepare','{"result":null}',NULL,NULL,1798512493917,1798512493984,'portable_json','skerry',1798512493000);
INSERT INTO "operation_outputs" VALUES('volume.retype.v1:ae51480b-72b2-4acc-8da0-2b8f5d82c2cb',1,'prepare','{"result":null}',NULL,NULL,1798512493950,1798512493974,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('volume.attach_to_guest.v1:266828fd-adc6-433c-8059-60525050b6db',1,'plug','{"result":null}',NULL,NULL,1798512493925,1798512493953,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('server.create.v1:2f94362f-bd76-4486-b10c-adf1650d53aa',2,'await_new_volumes','{"result":null}',NULL,NULL,1798512493997,1798512494001,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('share.replica.promote.v1:27d534dc-27e4-4d50-af80-33872f6087a9',1,'freeze','{"result":null}',NULL,NULL,1798512493947,1798512494020,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('share.server.create.v1:d50b52a6-508a-409d-8b1c-18c6b7582db8',1,'take_address','{"result":null}',NULL,NULL,1798512493938,1798512494020,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('volume.retype.v1:ae51480b-72b2-4acc-8da0-2b8f5d82c2cb',2,'switch','{"result":null}',NULL,NULL,1798512494022,1798512494027,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('image.delete.v1:044f0241-9d7f-455d-a0ee-8f12c034c53c',1,'discard','{"result":null}',NULL,NULL,1798512493933,1798512494055,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('share.replica.promote.v1:27d534dc-27e4-4d50-af80-33872f6087a9',2,'send_the_rest','{"result":null}',NULL,NULL,1798512494049,1798512494058,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('server.resize.v1:45c380c4-fc99-4359-a9f6-08d89e4b15b5',1,'ask_guest','{"result":null}',NULL,NULL,1798512493921,1798512494069,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('server.create.v1:2f94362f-bd76-4486-b10c-adf1650d53aa',3,'reserve_new_volumes','{"result":null}',NULL,NULL,1798512494045,1798512494077,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('volume.retype.v1:ae51480b-72b2-4acc-8da0-2b8f5d82c2cb',3,'tidy','{"result":null}',NULL,NULL,1798512494064,1798512494098,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('server.resize.v1:45c380c4-fc99-4359-a9f6-08d89e4b15b5',2,'power_off','{"result":null}',NULL,NULL,1798512494089,1798512494102,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('server.resize.v1:45c380c4-fc99-4359-a9f6-08d89e4b15b5',3,'prepare','{"result":null}',NULL,NULL,1798512494113,1798512494136,'portable_json','skerry',1798512494000);
INSERT INTO "operation_outputs" VALUES('server.resize.v1:45c380c4-fc99-4359-a9f6-08d89e4b15b5',4,'switch','{"result":null}',NULL,NULL,1798512494138,1798512494143,'portable_json','skerry',1798512494000);
CREATE TABLE ports (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	network_id TEXT NOT NULL, 
	mac_address TEXT NOT NULL, 
	device_id TEXT NOT NULL, 
	device_owner TEXT NOT NULL, 
	admin_state_up BOOLEAN NOT NULL, 
	port_security_enabled BOOLEAN NOT NULL, 
	security_groups JSON NOT NULL, 
	allowed_address_pairs JSON NOT NULL, 
	bound BOOLEAN NOT NULL, 
	transient BOOLEAN NOT NULL, 
	node TEXT, 
	position BIGINT NOT NULL, 
	CONSTRAINT pk_ports PRIMARY KEY (id), 
	CONSTRAINT fk_ports_network_id FOREIGN KEY(network_id) REFERENCES networks (id), 
	CONSTRAINT uq_ports_mac_address_network_id UNIQUE (mac_address, network_id)
);
INSERT INTO "ports" VALUES('77aaea67-56c7-44a1-8602-7f5b8f4c8ce4','2026-12-29 02:48:05.488133','2026-12-29 02:48:05.488133','c89a1cc2261c4965bb9c2fa8007e27db','','','6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','fa:16:3e:2e:87:ea','7df6bd55-66cd-4dc1-aa58-99ec0618177d','network:router_gateway',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('93e1578a-1285-49a8-8e37-a659243a9ba2','2026-12-29 02:48:05.525079','2026-12-29 02:48:05.525079','c89a1cc2261c4965bb9c2fa8007e27db','','','86e88f80-30bc-413f-97ce-319a5d4e1235','fa:16:3e:ad:2b:ec','7df6bd55-66cd-4dc1-aa58-99ec0618177d','network:router_interface',1,0,'[]','[]',1,1,NULL,1);
INSERT INTO "ports" VALUES('21cbfb58-ee17-4585-a2e7-d4ef11c28764','2026-12-29 02:48:05.555055','2026-12-29 02:48:05.555056','c89a1cc2261c4965bb9c2fa8007e27db','old','old','86e88f80-30bc-413f-97ce-319a5d4e1235','fa:16:3e:c0:85:b9','','',1,1,'["dc8537cd-2cf4-4656-9271-1100962d1cba"]','[]',0,0,NULL,0);
INSERT INTO "ports" VALUES('946ffc98-3aec-43b0-9318-fa65a2310913','2026-12-29 02:48:05.592102','2026-12-29 02:48:05.592102','c89a1cc2261c4965bb9c2fa8007e27db','','','6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','fa:16:3e:e0:06:e2','768759fe-c891-4fa1-97fe-e7dff44a7493','network:floatingip',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('1021b815-c93b-45d5-bf15-32177a9bf1f3','2026-12-29 02:48:06.389756','2026-12-29 02:48:06.389756','b2d077df36594dd4b3c2aac462a7f522','','','6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','fa:16:3e:1d:5c:71','0bd7ae9c-6de7-4970-a9f7-c811bef49299','manila:share',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('9a877879-e453-44a3-a885-a80603f8d1f1','2026-12-29 02:48:06.692266','2026-12-29 02:48:06.692266','b2d077df36594dd4b3c2aac462a7f522','','','6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','fa:16:3e:4e:20:8d','7ffc63ae-64bd-40c8-af5d-de99ff6afc33','manila:share',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('f3af6d24-3ef7-417e-92d3-3fc04cc3fc9e','2026-12-29 02:48:07.117827','2026-12-29 02:48:07.117827','c89a1cc2261c4965bb9c2fa8007e27db','','','5e0468db-57f2-4852-811d-cf9680c9426e','fa:16:3e:cc:74:cc','f38a0759-677a-456c-80c9-5d8cd12ad116','manila:share',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('126881c8-9c1b-4620-bc31-d83671d070bb','2026-12-29 02:48:07.576977','2026-12-29 02:48:07.576979','c89a1cc2261c4965bb9c2fa8007e27db','','','766cbf4e-079f-4cd1-a7cc-4e6b496d39ee','fa:16:3e:e3:95:eb','fc6fec90-8eff-4bb8-bc59-198e91cbe6a2','compute:az1',1,1,'["283f844c-c4b4-41d8-9fcb-c4bb9027b325"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('2fd9572b-54c8-4368-81f6-bd64ddffdf76','2026-12-29 02:48:08.349256','2026-12-29 02:48:08.707657','c89a1cc2261c4965bb9c2fa8007e27db','','','7e7aa5b8-1fb3-49db-8e18-11235b18bfb5','fa:16:3e:c5:60:42','e55a4747-77e6-48b8-bedb-e30ddc300fc1','compute:az1',1,1,'["283f844c-c4b4-41d8-9fcb-c4bb9027b325"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('91fef293-483a-411a-8e18-5356b9ceabf3','2026-12-29 02:48:09.393318','2026-12-29 02:48:09.393325','df6e41f09a6045d691346d0f6019e885','','','8d732326-c6eb-4950-8a91-7d1bd227397b','fa:16:3e:4e:dd:0a','256ad46c-fc52-4794-97d1-0895c6a0f169','compute:az2',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('e1a9fd47-3297-4e0e-ae91-1d5806983921','2026-12-29 02:48:09.564742','2026-12-29 02:48:09.797574','df6e41f09a6045d691346d0f6019e885','','','028ebaaf-1515-43bd-af3f-54406768b43e','fa:16:3e:0c:7e:79','05a08639-5177-43da-af4b-e95279c2244c','compute:az2',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('d17dbf82-ecd9-400c-9a21-323e5804ba66','2026-12-29 02:48:09.867489','2026-12-29 02:48:09.867491','df6e41f09a6045d691346d0f6019e885','','','4775a7af-d6ca-477a-949f-21a1fa1c7cde','fa:16:3e:9b:1c:35','2c41b5e7-d031-4c1c-8b79-27ae40613606','compute:az1',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('646b7feb-6b7a-4d55-be66-7f6e006a724f','2026-12-29 02:48:10.280673','2026-12-29 02:48:10.280673','df6e41f09a6045d691346d0f6019e885','','','d342c4e2-106a-4e6e-b621-75df6c64845a','fa:16:3e:50:6e:d7','7a92bc0c-a2ed-4832-84e7-ba9e4ae37bbb','manila:share',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('28bd740b-6e99-4631-8353-6111b225a1bd','2026-12-29 02:48:10.418614','2026-12-29 02:48:10.418614','b2d077df36594dd4b3c2aac462a7f522','','','6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','fa:16:3e:df:45:9b','abe95d8d-f0be-49f7-ae6a-a449f698faf5','manila:share',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('c90c774d-ab66-4b7c-8ee2-ed7b6eade3a7','2026-12-29 02:48:10.623128','2026-12-29 02:48:10.623128','b2d077df36594dd4b3c2aac462a7f522','','','6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','fa:16:3e:a3:71:56','becef3d2-925f-411a-aae9-59c3efaccf11','manila:share',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('d6bde54b-2f1f-4939-92a4-b3bb5aeb9eb9','2026-12-29 02:48:11.415348','2026-12-29 02:48:14.139991','df6e41f09a6045d691346d0f6019e885','','','406b3224-bca1-4a37-aebf-44c236749be1','fa:16:3e:08:1d:13','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','compute:az1',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('733e4a59-4341-4b67-b549-e6733e4d889b','2026-12-29 02:48:11.538977','2026-12-29 02:48:11.538979','df6e41f09a6045d691346d0f6019e885','','','19fea7a8-b341-4967-bb32-dc44cc59abdd','fa:16:3e:f1:45:27','436ec940-4740-4512-b229-a11838679c87','compute:az1',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('4cf33f35-6996-457b-bf06-2ff6e9d2147f','2026-12-29 02:48:12.544738','2026-12-29 02:48:12.544740','df6e41f09a6045d691346d0f6019e885','','','55ee4293-c53c-4488-95d0-e38f3f5424fd','fa:16:3e:3d:00:a3','22b276dc-e1b0-4036-8059-fdcae15c38f2','compute:az2',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('6fb866e7-fa4b-4a67-b52f-5d909484043e','2026-12-29 02:48:12.652992','2026-12-29 02:48:12.652994','df6e41f09a6045d691346d0f6019e885','','','ec6a6947-beac-4f1a-b5bc-79315d2cdb3f','fa:16:3e:37:a2:c1','b954b3a4-5278-4d4a-bd62-d0fa3a1967ee','compute:az1',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('6abfa693-ae0b-468c-a04f-7f868ed26fb8','2026-12-29 02:48:13.624905','2026-12-29 02:48:13.624907','df6e41f09a6045d691346d0f6019e885','','','86dca508-4b78-48aa-a53a-269bd31e5eaa','fa:16:3e:af:22:16','b7b8acd2-b3bd-4a18-b468-3404f16f359a','compute:az2',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('f787917f-0b24-4d73-9642-2ca38bbddefb','2026-12-29 02:48:14.012807','2026-12-29 02:48:14.012807','df6e41f09a6045d691346d0f6019e885','','','254eb48c-5216-475d-b56b-fc9191680f95','fa:16:3e:34:ec:5d','fd068e35-af34-4c61-ac86-e991ec90fb9b','manila:share',1,0,'[]','[]',1,1,NULL,0);
INSERT INTO "ports" VALUES('6e243a87-4625-42e8-bbd8-ad52aa439f45','2026-12-29 02:48:14.309031','2026-12-29 02:48:14.309033','df6e41f09a6045d691346d0f6019e885','','','c27d9cd9-b9c0-409f-ae72-f1bbe0402e7e','fa:16:3e:a6:df:76','f9bed4ee-0816-4a88-b2d6-1917071c8beb','compute:az2',1,1,'["672852f9-90ef-4050-9226-124b33c03871"]','[]',1,1,NULL,0);
CREATE TABLE projects (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT, 
	domain_id TEXT, 
	parent_id TEXT, 
	enabled BOOLEAN NOT NULL, 
	tags JSON NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (id), 
	CONSTRAINT fk_projects_domain_id FOREIGN KEY(domain_id) REFERENCES projects (id), 
	CONSTRAINT fk_projects_parent_id FOREIGN KEY(parent_id) REFERENCES projects (id), 
	CONSTRAINT uq_projects_name_domain_id UNIQUE (name, domain_id)
);
INSERT INTO "projects" VALUES('default','2026-12-29 02:48:04.704575','2026-12-29 02:48:04.704575','Default',NULL,NULL,NULL,1,'[]');
INSERT INTO "projects" VALUES('b2d077df36594dd4b3c2aac462a7f522','2026-12-29 02:48:04.704580','2026-12-29 02:48:04.704582','admin','','default','default',1,'[]');
INSERT INTO "projects" VALUES('df6e41f09a6045d691346d0f6019e885','2026-12-29 02:48:04.704586','2026-12-29 02:48:04.704588','demo','','default','default',1,'[]');
INSERT INTO "projects" VALUES('b4ccc05fb1ed5dcdbede4479c3500345','2026-12-29 02:48:04.704595','2026-12-29 02:48:04.704595','service','Owns the volumes that cache images or hold them.','default','default',1,'[]');
INSERT INTO "projects" VALUES('c89a1cc2261c4965bb9c2fa8007e27db','2026-12-29 02:48:05.042273','2026-12-29 02:48:05.042273','user1','','default','default',1,'[]');
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('9B94887661A6F3235C796F85509E3C5C','node-skerry',NULL,256,NULL,NULL,1,0,1.0,1798512484000,1798512493816,'skerry',NULL,NULL,NULL,NULL);
CREATE TABLE quota_overrides (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	scope TEXT NOT NULL, 
	resource TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	CONSTRAINT pk_quota_overrides PRIMARY KEY (id), 
	CONSTRAINT uq_quota_overrides_scope_resource UNIQUE (scope, resource)
);
INSERT INTO "quota_overrides" VALUES('a044a645-9a01-46dc-a25c-90064432eee7','2026-12-29 02:48:09.088986','2026-12-29 02:48:09.088986','project:c89a1cc2261c4965bb9c2fa8007e27db','compute.cores',77);
CREATE TABLE role_assignments (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	target_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	role_id TEXT NOT NULL, 
	CONSTRAINT pk_role_assignments PRIMARY KEY (id), 
	CONSTRAINT fk_role_assignments_role_id FOREIGN KEY(role_id) REFERENCES roles (id), 
	CONSTRAINT fk_role_assignments_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_role_assignments_user_id_target_id_role_id UNIQUE (user_id, target_id, role_id)
);
INSERT INTO "role_assignments" VALUES('d4c24f02-7568-4cbf-87f1-2265a9d78d58','2026-12-29 02:48:04.704584','2026-12-29 02:48:04.704584','b2d077df36594dd4b3c2aac462a7f522','214c1d6e2bd74c5cb6af153ca2408276','10021a45844140b2a55b06888e67b2c6');
INSERT INTO "role_assignments" VALUES('27401592-05d9-4f8e-b33c-8204fe3e364d','2026-12-29 02:48:04.704585','2026-12-29 02:48:04.704585','system','214c1d6e2bd74c5cb6af153ca2408276','10021a45844140b2a55b06888e67b2c6');
INSERT INTO "role_assignments" VALUES('cf3f05b1-ecd4-4e5b-ab90-c4319f8a96a2','2026-12-29 02:48:04.704590','2026-12-29 02:48:04.704590','df6e41f09a6045d691346d0f6019e885','fe0b688155f24351910edd7c728cf9ec','58121b8013f44f5f960e4192aed24e84');
INSERT INTO "role_assignments" VALUES('cf5f5d6a-adf0-43d5-8b9e-176d3025faf1','2026-12-29 02:48:05.132127','2026-12-29 02:48:05.132127','c89a1cc2261c4965bb9c2fa8007e27db','88456e37765d4dd6a31f1fdecb0b5880','58121b8013f44f5f960e4192aed24e84');
INSERT INTO "role_assignments" VALUES('57fbcdef-10e0-4eed-be46-3d7e73c61928','2026-12-29 02:48:05.195508','2026-12-29 02:48:05.195508','system','88456e37765d4dd6a31f1fdecb0b5880','58121b8013f44f5f960e4192aed24e84');
INSERT INTO "role_assignments" VALUES('3ace539f-8410-4acb-ac62-dadaa2a518f8','2026-12-29 02:48:05.198338','2026-12-29 02:48:05.198338','default','88456e37765d4dd6a31f1fdecb0b5880','58121b8013f44f5f960e4192aed24e84');
CREATE TABLE roles (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT, 
	CONSTRAINT pk_roles PRIMARY KEY (id), 
	CONSTRAINT uq_roles_name UNIQUE (name)
);
INSERT INTO "roles" VALUES('10021a45844140b2a55b06888e67b2c6','2026-12-29 02:48:04.704576','2026-12-29 02:48:04.704576','admin',NULL);
INSERT INTO "roles" VALUES('0f36f0ccd5bb4012884cd786e45eaba3','2026-12-29 02:48:04.704577','2026-12-29 02:48:04.704577','manager',NULL);
INSERT INTO "roles" VALUES('58121b8013f44f5f960e4192aed24e84','2026-12-29 02:48:04.704578','2026-12-29 02:48:04.704578','member',NULL);
INSERT INTO "roles" VALUES('2f650a3fce4d4346a19aab240dae230c','2026-12-29 02:48:04.704579','2026-12-29 02:48:04.704579','reader',NULL);
CREATE TABLE routers (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	admin_state_up BOOLEAN NOT NULL, 
	enable_snat BOOLEAN NOT NULL, 
	routes JSON NOT NULL, 
	CONSTRAINT pk_routers PRIMARY KEY (id)
);
INSERT INTO "routers" VALUES('7df6bd55-66cd-4dc1-aa58-99ec0618177d','2026-12-29 02:48:05.488132','2026-12-29 02:48:05.488135','c89a1cc2261c4965bb9c2fa8007e27db','router','',1,1,'[]');
CREATE TABLE security_group_rules (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	security_group_id TEXT NOT NULL, 
	direction TEXT NOT NULL, 
	ethertype TEXT NOT NULL, 
	protocol TEXT, 
	port_range_min BIGINT, 
	port_range_max BIGINT, 
	remote_ip_prefix TEXT, 
	remote_group_id TEXT, 
	CONSTRAINT pk_security_group_rules PRIMARY KEY (id), 
	CONSTRAINT fk_security_group_rules_remote_group_id FOREIGN KEY(remote_group_id) REFERENCES security_groups (id), 
	CONSTRAINT fk_security_group_rules_security_group_id FOREIGN KEY(security_group_id) REFERENCES security_groups (id)
);
INSERT INTO "security_group_rules" VALUES('4d091452-9544-47e8-8f0f-47e91c28808e','2026-12-29 02:48:05.544743','2026-12-29 02:48:05.544743','c89a1cc2261c4965bb9c2fa8007e27db','','','283f844c-c4b4-41d8-9fcb-c4bb9027b325','egress','IPv4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('c741164a-7ade-4a95-9394-4ce48dbf6693','2026-12-29 02:48:05.544744','2026-12-29 02:48:05.544744','c89a1cc2261c4965bb9c2fa8007e27db','','','283f844c-c4b4-41d8-9fcb-c4bb9027b325','egress','IPv6',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('033dc301-e68b-4633-a9f5-0c37ffda8d5d','2026-12-29 02:48:05.544745','2026-12-29 02:48:05.544745','c89a1cc2261c4965bb9c2fa8007e27db','','','283f844c-c4b4-41d8-9fcb-c4bb9027b325','ingress','IPv4',NULL,NULL,NULL,NULL,'283f844c-c4b4-41d8-9fcb-c4bb9027b325');
INSERT INTO "security_group_rules" VALUES('6ea297c3-e4c5-40af-9268-015d26165665','2026-12-29 02:48:05.544746','2026-12-29 02:48:05.544746','c89a1cc2261c4965bb9c2fa8007e27db','','','283f844c-c4b4-41d8-9fcb-c4bb9027b325','ingress','IPv6',NULL,NULL,NULL,NULL,'283f844c-c4b4-41d8-9fcb-c4bb9027b325');
INSERT INTO "security_group_rules" VALUES('c8c7f871-3fd9-4f55-a938-05d5dfa3b652','2026-12-29 02:48:05.544748','2026-12-29 02:48:05.544748','c89a1cc2261c4965bb9c2fa8007e27db','','','dc8537cd-2cf4-4656-9271-1100962d1cba','egress','IPv4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('45b29c03-c50a-47aa-b2ac-7224359e673a','2026-12-29 02:48:05.544749','2026-12-29 02:48:05.544749','c89a1cc2261c4965bb9c2fa8007e27db','','','dc8537cd-2cf4-4656-9271-1100962d1cba','egress','IPv6',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('1d69cd6e-eef8-4a65-8c65-d3d0df96295b','2026-12-29 02:48:05.573220','2026-12-29 02:48:05.573220','c89a1cc2261c4965bb9c2fa8007e27db','','old','dc8537cd-2cf4-4656-9271-1100962d1cba','ingress','IPv4','tcp',NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('5d03df92-b9ab-4780-98aa-de565f63cd02','2026-12-29 02:48:08.050937','2026-12-29 02:48:08.050937','c89a1cc2261c4965bb9c2fa8007e27db','','','a3d1e24c-efbc-47b5-a060-caa5b3f26dcd','egress','IPv4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('a4dbcbb6-fd6a-4d45-bcb5-1c23417ba866','2026-12-29 02:48:08.050938','2026-12-29 02:48:08.050938','c89a1cc2261c4965bb9c2fa8007e27db','','','a3d1e24c-efbc-47b5-a060-caa5b3f26dcd','egress','IPv6',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('349fc360-317b-4448-83bf-927eb219b643','2026-12-29 02:48:08.261424','2026-12-29 02:48:08.261424','c89a1cc2261c4965bb9c2fa8007e27db','','','a3d1e24c-efbc-47b5-a060-caa5b3f26dcd','ingress','IPv4','tcp',22,22,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('748bc4d0-8e6d-4206-96b8-99474f012f2a','2026-12-29 02:48:09.393321','2026-12-29 02:48:09.393321','df6e41f09a6045d691346d0f6019e885','','','672852f9-90ef-4050-9226-124b33c03871','egress','IPv4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('13363aff-335e-4526-b69b-8addc5707171','2026-12-29 02:48:09.393322','2026-12-29 02:48:09.393322','df6e41f09a6045d691346d0f6019e885','','','672852f9-90ef-4050-9226-124b33c03871','egress','IPv6',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "security_group_rules" VALUES('42847726-8258-45bf-9f82-708fca5866bd','2026-12-29 02:48:09.393323','2026-12-29 02:48:09.393323','df6e41f09a6045d691346d0f6019e885','','','672852f9-90ef-4050-9226-124b33c03871','ingress','IPv4',NULL,NULL,NULL,NULL,'672852f9-90ef-4050-9226-124b33c03871');
INSERT INTO "security_group_rules" VALUES('f81cfbaf-4771-4db7-b2a9-ab4465b84381','2026-12-29 02:48:09.393324','2026-12-29 02:48:09.393324','df6e41f09a6045d691346d0f6019e885','','','672852f9-90ef-4050-9226-124b33c03871','ingress','IPv6',NULL,NULL,NULL,NULL,'672852f9-90ef-4050-9226-124b33c03871');
CREATE TABLE security_groups (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	CONSTRAINT pk_security_groups PRIMARY KEY (id)
);
INSERT INTO "security_groups" VALUES('283f844c-c4b4-41d8-9fcb-c4bb9027b325','2026-12-29 02:48:05.544742','2026-12-29 02:48:05.544742','c89a1cc2261c4965bb9c2fa8007e27db','default','Default security group');
INSERT INTO "security_groups" VALUES('dc8537cd-2cf4-4656-9271-1100962d1cba','2026-12-29 02:48:05.544747','2026-12-29 02:48:05.544747','c89a1cc2261c4965bb9c2fa8007e27db','old','old');
INSERT INTO "security_groups" VALUES('a3d1e24c-efbc-47b5-a060-caa5b3f26dcd','2026-12-29 02:48:08.050936','2026-12-29 02:48:08.050936','c89a1cc2261c4965bb9c2fa8007e27db','group','');
INSERT INTO "security_groups" VALUES('672852f9-90ef-4050-9226-124b33c03871','2026-12-29 02:48:09.393320','2026-12-29 02:48:09.393320','df6e41f09a6045d691346d0f6019e885','default','Default security group');
CREATE TABLE security_services (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	type TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	dns_ip TEXT, 
	server TEXT, 
	domain TEXT, 
	ou TEXT, 
	user TEXT, 
	password TEXT, 
	CONSTRAINT pk_security_services PRIMARY KEY (id)
);
INSERT INTO "security_services" VALUES('2a7e644a-0ce9-4c5e-bb86-4d14d910dbf3','2026-12-29 02:48:07.432235','2026-12-29 02:48:07.432235','c89a1cc2261c4965bb9c2fa8007e27db','ldap','old',NULL,NULL,NULL,NULL,NULL,NULL,'old');
CREATE TABLE server_actions (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	server_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	request_id TEXT NOT NULL, 
	hard BOOLEAN NOT NULL, 
	image_id TEXT, 
	rotation BIGINT, 
	finished_at DATETIME, 
	failure TEXT, 
	CONSTRAINT pk_server_actions PRIMARY KEY (id)
);
INSERT INTO "server_actions" VALUES('cc455d5e-cc6f-4b55-aeb8-3f1470544373','2026-12-29 02:48:07.576975','2026-12-29 02:48:07.718405','c89a1cc2261c4965bb9c2fa8007e27db','fc6fec90-8eff-4bb8-bc59-198e91cbe6a2','88456e37765d4dd6a31f1fdecb0b5880','create','req-b864dd40-2ee6-4d90-b278-6a16e622854c',0,NULL,NULL,'2026-12-29 02:48:07.718403',NULL);
INSERT INTO "server_actions" VALUES('e6ae9cae-8c99-45ed-9923-8211324e5735','2026-12-29 02:48:07.910458','2026-12-29 02:48:08.031086','c89a1cc2261c4965bb9c2fa8007e27db','fc6fec90-8eff-4bb8-bc59-198e91cbe6a2','88456e37765d4dd6a31f1fdecb0b5880','attach_volume','req-3d376cc1-6de9-4f85-a774-cf9fa1284383',0,NULL,NULL,'2026-12-29 02:48:08.031086',NULL);
INSERT INTO "server_actions" VALUES('57c5ba72-976c-4db8-8d81-171435071d24','2026-12-29 02:48:08.349254','2026-12-29 02:48:08.490647','c89a1cc2261c4965bb9c2fa8007e27db','e55a4747-77e6-48b8-bedb-e30ddc300fc1','88456e37765d4dd6a31f1fdecb0b5880','create','req-e775b3c7-4034-4207-8103-dddd667618ac',0,NULL,NULL,'2026-12-29 02:48:08.490645',NULL);
INSERT INTO "server_actions" VALUES('69196a1c-14fd-4656-b6e5-4398e58afdc5','2026-12-29 02:48:08.517136','2026-12-29 02:48:08.737759','b2d077df36594dd4b3c2aac462a7f522','e55a4747-77e6-48b8-bedb-e30ddc300fc1','214c1d6e2bd74c5cb6af153ca2408276','migrate','req-83790ea8-6fb9-47bf-8b34-f62c9364b201',0,NULL,NULL,'2026-12-29 02:48:08.737758',NULL);
INSERT INTO "server_actions" VALUES('3f48a09b-b192-47a6-a571-1d005caf04da','2026-12-29 02:48:08.785028','2026-12-29 02:48:08.867190','c89a1cc2261c4965bb9c2fa8007e27db','e55a4747-77e6-48b8-bedb-e30ddc300fc1','88456e37765d4dd6a31f1fdecb0b5880','confirmResize','req-17ff522a-f85f-47b2-a2fd-f90badcd25d7',0,NULL,NULL,'2026-12-29 02:48:08.867189',NULL);
INSERT INTO "server_actions" VALUES('27487a77-4252-4fcd-9b2d-588e44beb116','2026-12-29 02:48:08.899196','2026-12-29 02:48:08.971171','c89a1cc2261c4965bb9c2fa8007e27db','e55a4747-77e6-48b8-bedb-e30ddc300fc1','88456e37765d4dd6a31f1fdecb0b5880','suspend','req-14e4715f-fca2-4641-b4f3-25cd1635c8a0',0,NULL,NULL,'2026-12-29 02:48:08.971170',NULL);
INSERT INTO "server_actions" VALUES('fa4b90bf-757c-4b54-9561-ae16ba2117c5','2026-12-29 02:48:09.393312','2026-12-29 02:48:09.494774','df6e41f09a6045d691346d0f6019e885','256ad46c-fc52-4794-97d1-0895c6a0f169','fe0b688155f24351910edd7c728cf9ec','create','req-14523e92-a49f-4e9c-a458-bcdfebdd78d4',0,NULL,NULL,'2026-12-29 02:48:09.494768',NULL);
INSERT INTO "server_actions" VALUES('811634bd-8e8c-4733-8e4d-0aec8b774d3c','2026-12-29 02:48:09.564740','2026-12-29 02:48:09.604429','df6e41f09a6045d691346d0f6019e885','05a08639-5177-43da-af4b-e95279c2244c','fe0b688155f24351910edd7c728cf9ec','create','req-c9830c2d-7594-4942-946a-02ee3543dcae',0,NULL,NULL,'2026-12-29 02:48:09.604427',NULL);
INSERT INTO "server_actions" VALUES('fa0df38e-dbc6-4057-bfe3-b12f72ff6dd2','2026-12-29 02:48:09.766126','2026-12-29 02:48:09.811842','b2d077df36594dd4b3c2aac462a7f522','05a08639-5177-43da-af4b-e95279c2244c','214c1d6e2bd74c5cb6af153ca2408276','resize','req-b583dcd9-5796-44c4-8e03-55ea8a2b053c',0,NULL,NULL,'2026-12-29 02:48:09.811841',NULL);
INSERT INTO "server_actions" VALUES('07ff2541-16c1-4e25-ba0a-0139744d832f','2026-12-29 02:48:09.867487','2026-12-29 02:48:09.911529','df6e41f09a6045d691346d0f6019e885','2c41b5e7-d031-4c1c-8b79-27ae40613606','fe0b688155f24351910edd7c728cf9ec','create','req-7a561fa7-2765-40bb-bdcf-1787d3f70fad',0,NULL,NULL,'2026-12-29 02:48:09.911527',NULL);
INSERT INTO "server_actions" VALUES('7be7ac06-3bc8-4d01-b417-deb417546291','2026-12-29 02:48:09.974163','2026-12-29 02:48:10.026836','df6e41f09a6045d691346d0f6019e885','2c41b5e7-d031-4c1c-8b79-27ae40613606','fe0b688155f24351910edd7c728cf9ec','attach_volume','req-3bad2136-1903-4257-84c1-d73416fef28e',0,NULL,NULL,'2026-12-29 02:48:10.026836',NULL);
INSERT INTO "server_actions" VALUES('789d077c-666c-45cc-ac4c-8486788fd437','2026-12-29 02:48:11.415346','2026-12-29 02:48:11.495381','df6e41f09a6045d691346d0f6019e885','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','fe0b688155f24351910edd7c728cf9ec','create','req-406f385a-5416-4277-a82a-93b1cc32670c',0,NULL,NULL,'2026-12-29 02:48:11.495379',NULL);
INSERT INTO "server_actions" VALUES('f1560e99-f95b-4ce4-b31d-7a59b0610590','2026-12-29 02:48:11.538975','2026-12-29 02:48:11.589237','df6e41f09a6045d691346d0f6019e885','436ec940-4740-4512-b229-a11838679c87','fe0b688155f24351910edd7c728cf9ec','create','req-c599bbf4-dda2-4844-baab-e89121f3e7ca',0,NULL,NULL,'2026-12-29 02:48:11.589235',NULL);
INSERT INTO "server_actions" VALUES('fd51c822-aa59-4207-9ec9-179437eda0ab','2026-12-29 02:48:12.544736','2026-12-29 02:48:12.594439','df6e41f09a6045d691346d0f6019e885','22b276dc-e1b0-4036-8059-fdcae15c38f2','fe0b688155f24351910edd7c728cf9ec','create','req-de0c9a00-2d1f-4c8d-ac6d-c71480c9d2f2',0,NULL,NULL,'2026-12-29 02:48:12.594437',NULL);
INSERT INTO "server_actions" VALUES('c86ea0da-2266-4436-8599-b40c5b31b2cf','2026-12-29 02:48:12.652990','2026-12-29 02:48:12.781835','df6e41f09a6045d691346d0f6019e885','b954b3a4-5278-4d4a-bd62-d0fa3a1967ee','fe0b688155f24351910edd7c728cf9ec','create','req-ab483f6e-4f54-4956-8347-b45357cebb25',0,NULL,NULL,'2026-12-29 02:48:12.781833',NULL);
INSERT INTO "server_actions" VALUES('7404e562-bab2-4d43-8d7c-8e4436842dc0','2026-12-29 02:48:13.624899','2026-12-29 02:48:13.624899','df6e41f09a6045d691346d0f6019e885','b7b8acd2-b3bd-4a18-b468-3404f16f359a','fe0b688155f24351910edd7c728cf9ec','create','req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f',0,NULL,NULL,NULL,NULL);
INSERT INTO "server_actions" VALUES('b038a579-e338-43fd-8341-260f8e1f2c54','2026-12-29 02:48:13.642850','2026-12-29 02:48:13.642850','b2d077df36594dd4b3c2aac462a7f522','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','214c1d6e2bd74c5cb6af153ca2408276','resize','req-5e175aa0-0b6c-4d8c-b050-14b50dab565c',0,NULL,NULL,NULL,NULL);
INSERT INTO "server_actions" VALUES('6f79847f-2dde-48df-90f7-97a47e69c2c6','2026-12-29 02:48:13.657511','2026-12-29 02:48:13.657511','df6e41f09a6045d691346d0f6019e885','436ec940-4740-4512-b229-a11838679c87','fe0b688155f24351910edd7c728cf9ec','attach_volume','req-b829af6f-547e-43f9-9662-6f25dc4dbafb',0,NULL,NULL,NULL,NULL);
INSERT INTO "server_actions" VALUES('2e81abd4-0541-4fca-a2d9-a057a9b2c96d','2026-12-29 02:48:14.309025','2026-12-29 02:48:14.309025','df6e41f09a6045d691346d0f6019e885','f9bed4ee-0816-4a88-b2d6-1917071c8beb','fe0b688155f24351910edd7c728cf9ec','create','req-c3ffe0b9-d626-4a38-9413-1e12b291220b',0,NULL,NULL,NULL,NULL);
INSERT INTO "server_actions" VALUES('c5749a91-26d7-4a18-9c71-49f88c6b4f15','2026-12-29 02:48:14.337325','2026-12-29 02:48:14.337325','b2d077df36594dd4b3c2aac462a7f522','22b276dc-e1b0-4036-8059-fdcae15c38f2','214c1d6e2bd74c5cb6af153ca2408276','resize','req-f635065a-49b0-4198-87a8-3aab6381ce71',0,NULL,NULL,NULL,NULL);
INSERT INTO "server_actions" VALUES('fd62f864-a552-4944-9ba1-877563151b10','2026-12-29 02:48:14.346762','2026-12-29 02:48:14.346762','df6e41f09a6045d691346d0f6019e885','b954b3a4-5278-4d4a-bd62-d0fa3a1967ee','fe0b688155f24351910edd7c728cf9ec','attach_volume','req-2a74c39b-f846-4f67-b35e-bf69c68cb93d',0,NULL,NULL,NULL,NULL);
CREATE TABLE server_groups (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	policy TEXT NOT NULL, 
	CONSTRAINT pk_server_groups PRIMARY KEY (id)
);
INSERT INTO "server_groups" VALUES('93af7261-cfaa-4bd4-9777-c78ad29bd37e','2026-12-29 02:48:08.249939','2026-12-29 02:48:08.249939','c89a1cc2261c4965bb9c2fa8007e27db','88456e37765d4dd6a31f1fdecb0b5880','old','affinity');
CREATE TABLE server_migrations (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	server_id TEXT NOT NULL, 
	guest_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	source TEXT NOT NULL, 
	destination TEXT NOT NULL, 
	was_running BOOLEAN NOT NULL, 
	CONSTRAINT pk_server_migrations PRIMARY KEY (id)
);
INSERT INTO "server_migrations" VALUES('f53e921b-ca55-4ce5-9706-f265ff0deca9','2026-12-29 02:48:08.517138','2026-12-29 02:48:08.867191','e55a4747-77e6-48b8-bedb-e30ddc300fc1','e55a4747-77e6-48b8-bedb-e30ddc300fc1-14afcafd','confirmed','host2','host1',1);
INSERT INTO "server_migrations" VALUES('f065ce07-c514-4751-bede-fbe17918d90c','2026-12-29 02:48:09.766128','2026-12-29 02:48:09.811843','05a08639-5177-43da-af4b-e95279c2244c','05a08639-5177-43da-af4b-e95279c2244c-96b33ac9','finished','host2','host2',1);
INSERT INTO "server_migrations" VALUES('e5be4345-cfde-4a25-be1f-9d9266eaaae9','2026-12-29 02:48:13.642852','2026-12-29 02:48:13.642852','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','bb1bad02-262b-47a4-9d8b-8d5e0b446c76-8085e8e0','migrating','host1','host1',1);
INSERT INTO "server_migrations" VALUES('2069972a-e00f-4731-982b-ef223d1e7a0b','2026-12-29 02:48:14.337327','2026-12-29 02:48:14.337327','22b276dc-e1b0-4036-8059-fdcae15c38f2','22b276dc-e1b0-4036-8059-fdcae15c38f2-ba6559dc','migrating','host2','host2',1);
CREATE TABLE server_shutdowns (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	server_id TEXT NOT NULL, 
	action TEXT NOT NULL, 
	request_id TEXT, 
	hard BOOLEAN NOT NULL, 
	started_at DATETIME NOT NULL, 
	deadline DATETIME NOT NULL, 
	signals BIGINT NOT NULL, 
	finished_at DATETIME, 
	outcome TEXT NOT NULL, 
	reason TEXT, 
	CONSTRAINT pk_server_shutdowns PRIMARY KEY (id)
);
INSERT INTO "server_shutdowns" VALUES('69196a1c-14fd-4656-b6e5-4398e58afdc5','2026-12-29 02:48:08.582295','2026-12-29 02:48:08.634463','e55a4747-77e6-48b8-bedb-e30ddc300fc1','migrate','req-83790ea8-6fb9-47bf-8b34-f62c9364b201',0,'2026-12-29 02:48:08.582295','2026-12-29 02:49:08.582295',1,'2026-12-29 02:48:08.634463','clean',NULL);
INSERT INTO "server_shutdowns" VALUES('fa0df38e-dbc6-4057-bfe3-b12f72ff6dd2','2026-12-29 02:48:09.779130','2026-12-29 02:48:09.784858','05a08639-5177-43da-af4b-e95279c2244c','resize','req-b583dcd9-5796-44c4-8e03-55ea8a2b053c',0,'2026-12-29 02:48:09.779130','2026-12-29 02:49:09.779130',1,'2026-12-29 02:48:09.784858','clean',NULL);
INSERT INTO "server_shutdowns" VALUES('b038a579-e338-43fd-8341-260f8e1f2c54','2026-12-29 02:48:13.969818','2026-12-29 02:48:14.066883','bb1bad02-262b-47a4-9d8b-8d5e0b446c76','resize','req-5e175aa0-0b6c-4d8c-b050-14b50dab565c',0,'2026-12-29 02:48:13.969818','2026-12-29 02:49:13.969818',1,'2026-12-29 02:48:14.066883','clean',NULL);
CREATE TABLE servers (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	metadata JSON NOT NULL, 
	user_data TEXT, 
	key_name TEXT, 
	public_key TEXT, 
	access_ipv4 TEXT NOT NULL, 
	access_ipv6 TEXT NOT NULL, 
	disk_config TEXT NOT NULL, 
	reservation_id TEXT NOT NULL, 
	launch_index BIGINT NOT NULL, 
	group_id TEXT, 
	locked_by TEXT, 
	launched_at DATETIME, 
	flavor_id TEXT NOT NULL, 
	ram BIGINT NOT NULL, 
	vcpus BIGINT NOT NULL, 
	disk BIGINT NOT NULL, 
	ephemeral BIGINT NOT NULL, 
	swap BIGINT NOT NULL, 
	image_id TEXT, 
	image_properties JSON NOT NULL, 
	asked_zone TEXT, 
	zone TEXT, 
	host TEXT, 
	spare_ram BIGINT NOT NULL, 
	spare_vcpus BIGINT NOT NULL, 
	runs BOOLEAN NOT NULL, 
	shelved_image_id TEXT, 
	shelved_at DATETIME, 
	new_volumes JSON NOT NULL, 
	action_id TEXT, 
	interrupted_state TEXT NOT NULL, 
	interrupted_guest_id TEXT, 
	recovered_state TEXT, 
	CONSTRAINT pk_servers PRIMARY KEY (id)
);
INSERT INTO "servers" VALUES('fc6fec90-8eff-4bb8-bc59-198e91cbe6a2','2026-12-29 02:48:07.576981','2026-12-29 02:48:07.718404','c89a1cc2261c4965bb9c2fa8007e27db','active',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880','old','{"key":"old"}',NULL,NULL,NULL,'','','MANUAL','r-6ee5aeee',0,NULL,NULL,'2026-12-29 02:48:07.718403','84',256,1,1,0,0,'b70e3620-d783-4943-a5ce-dcc6a9676ef7','{"image_id":"b70e3620-d783-4943-a5ce-dcc6a9676ef7","min_ram":"0"}',NULL,'az1','host1',0,0,1,NULL,NULL,'[]','cc455d5e-cc6f-4b55-aeb8-3f1470544373','building',NULL,NULL);
INSERT INTO "servers" VALUES('e55a4747-77e6-48b8-bedb-e30ddc300fc1','2026-12-29 02:48:08.349260','2026-12-29 02:48:08.971170','c89a1cc2261c4965bb9c2fa8007e27db','suspended',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880','asleep','{}',NULL,NULL,NULL,'','','MANUAL','r-47660ee5',0,NULL,NULL,'2026-12-29 02:48:08.490645','84',256,1,1,0,0,'2aba4648-89ba-44db-9e85-2cf76af670e3','{"image_id":"2aba4648-89ba-44db-9e85-2cf76af670e3","min_ram":"0"}',NULL,'az1','host1',0,0,0,NULL,NULL,'[]','27487a77-4252-4fcd-9b2d-588e44beb116','active','e55a4747-77e6-48b8-bedb-e30ddc300fc1-14afcafd',NULL);
INSERT INTO "servers" VALUES('256ad46c-fc52-4794-97d1-0895c6a0f169','2026-12-29 02:48:09.393327','2026-12-29 02:48:09.494773','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-d515f711',0,NULL,NULL,'2026-12-29 02:48:09.494768','84',256,1,0,0,0,NULL,'{"image_id":"fa51aa71-5ccd-4859-a35f-acff58168367","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,'az2','host2',0,0,1,NULL,NULL,'[]','fa4b90bf-757c-4b54-9561-ae16ba2117c5','building',NULL,NULL);
INSERT INTO "servers" VALUES('05a08639-5177-43da-af4b-e95279c2244c','2026-12-29 02:48:09.564746','2026-12-29 02:48:09.811841','df6e41f09a6045d691346d0f6019e885','resized',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-8fcad5fb',0,NULL,NULL,'2026-12-29 02:48:09.604427','1',512,1,5,0,0,'0edde3a4-782b-483f-ae30-7b6bc3e2c4aa','{"image_id":"0edde3a4-782b-483f-ae30-7b6bc3e2c4aa","min_ram":"0"}',NULL,'az2','host2',0,0,1,NULL,NULL,'[]','fa0df38e-dbc6-4057-bfe3-b12f72ff6dd2','active','05a08639-5177-43da-af4b-e95279c2244c',NULL);
INSERT INTO "servers" VALUES('2c41b5e7-d031-4c1c-8b79-27ae40613606','2026-12-29 02:48:09.867493','2026-12-29 02:48:09.911528','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-adb25d2d',0,NULL,NULL,'2026-12-29 02:48:09.911527','84',256,1,1,0,0,'6b0af061-42bb-4529-9d3f-16272418b1ed','{"image_id":"6b0af061-42bb-4529-9d3f-16272418b1ed","min_ram":"0"}',NULL,'az1','host1',0,0,1,NULL,NULL,'[]','07ff2541-16c1-4e25-ba0a-0139744d832f','building',NULL,NULL);
INSERT INTO "servers" VALUES('bb1bad02-262b-47a4-9d8b-8d5e0b446c76','2026-12-29 02:48:11.415352','2026-12-29 02:48:14.139993','df6e41f09a6045d691346d0f6019e885','resize_migrating','server.resize.v1:45c380c4-fc99-4359-a9f6-08d89e4b15b5',NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-07c6f52c',0,NULL,NULL,'2026-12-29 02:48:11.495379','1',512,1,5,0,0,'c3ae1978-a3fb-4b3e-88a9-34eec14d210e','{"image_id":"c3ae1978-a3fb-4b3e-88a9-34eec14d210e","min_ram":"0"}',NULL,'az1','host1',0,0,1,NULL,NULL,'[]','b038a579-e338-43fd-8341-260f8e1f2c54','active','bb1bad02-262b-47a4-9d8b-8d5e0b446c76',NULL);
INSERT INTO "servers" VALUES('436ec940-4740-4512-b229-a11838679c87','2026-12-29 02:48:11.538981','2026-12-29 02:48:11.589236','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-ea8cea09',0,NULL,NULL,'2026-12-29 02:48:11.589235','84',256,1,1,0,0,'cbd92d4b-a790-4c43-9e8d-ef0007bc9738','{"image_id":"cbd92d4b-a790-4c43-9e8d-ef0007bc9738","min_ram":"0"}',NULL,'az1','host1',0,0,1,NULL,NULL,'[]','f1560e99-f95b-4ce4-b31d-7a59b0610590','building',NULL,NULL);
INSERT INTO "servers" VALUES('22b276dc-e1b0-4036-8059-fdcae15c38f2','2026-12-29 02:48:12.544742','2026-12-29 02:48:14.337326','df6e41f09a6045d691346d0f6019e885','resize_migrating','server.resize.v1:b3551194-0d68-4bdf-b886-b42c0bcdedf9',NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-45c1d4f2',0,NULL,NULL,'2026-12-29 02:48:12.594437','84',256,1,1,0,0,'119e22b1-f8aa-4769-ab09-55fd9e3cef89','{"image_id":"119e22b1-f8aa-4769-ab09-55fd9e3cef89","min_ram":"0"}',NULL,'az2','host2',256,0,1,NULL,NULL,'[]','c5749a91-26d7-4a18-9c71-49f88c6b4f15','active','22b276dc-e1b0-4036-8059-fdcae15c38f2',NULL);
INSERT INTO "servers" VALUES('b954b3a4-5278-4d4a-bd62-d0fa3a1967ee','2026-12-29 02:48:12.652996','2026-12-29 02:48:12.781834','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-541fd1ec',0,NULL,NULL,'2026-12-29 02:48:12.781833','84',256,1,1,0,0,'4d6d06a6-3008-4390-902d-1c2d4a369eb8','{"image_id":"4d6d06a6-3008-4390-902d-1c2d4a369eb8","min_ram":"0"}',NULL,'az1','host1',0,0,1,NULL,NULL,'[]','c86ea0da-2266-4436-8599-b40c5b31b2cf','building',NULL,NULL);
INSERT INTO "servers" VALUES('b7b8acd2-b3bd-4a18-b468-3404f16f359a','2026-12-29 02:48:13.624909','2026-12-29 02:48:13.624909','df6e41f09a6045d691346d0f6019e885','building','server.create.v1:2f94362f-bd76-4486-b10c-adf1650d53aa',NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-9cd80595',0,NULL,NULL,NULL,'84',256,1,0,0,0,NULL,'{"image_id":"a393c1ba-7de1-40a3-bdfa-5eeb392b92c5","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,'az2','host2',0,0,0,NULL,NULL,'[{"id":"5d43d258-ca9c-4adc-81f8-69e053383430","created_at":"0001-01-01T00:00:00","updated_at":"0001-01-01T00:00:00","project_id":"","status":"reserved","operation_id":null,"fault":null,"volume_id":"1a352223-e5e8-4e76-b47f-cb7a3cd3bc55","server_id":"b7b8acd2-b3bd-4a18-b468-3404f16f359a","device":"/dev/vdb","tag":null,"delete_on_termination":false,"read_only":false,"attached_at":null,"external":false,"host_name":null,"connector":{},"connection":{},"link":{},"link_node":null,"port":null}]','7404e562-bab2-4d43-8d7c-8e4436842dc0','building',NULL,NULL);
INSERT INTO "servers" VALUES('f9bed4ee-0816-4a88-b2d6-1917071c8beb','2026-12-29 02:48:14.309035','2026-12-29 02:48:14.309035','df6e41f09a6045d691346d0f6019e885','building','server.create.v1:dc570b23-227f-4b0d-afca-a3aaa2411d83',NULL,'fe0b688155f24351910edd7c728cf9ec','guest','{}',NULL,NULL,NULL,'','','MANUAL','r-a884a43a',0,NULL,NULL,NULL,'84',256,1,0,0,0,NULL,'{"image_id":"65de2cda-a0fa-4e07-813c-d155c50efa06","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,'az2','host2',0,0,0,NULL,NULL,'[{"id":"474af800-aedc-4b87-9ae8-9a5f22c6d0f4","created_at":"0001-01-01T00:00:00","updated_at":"0001-01-01T00:00:00","project_id":"","status":"reserved","operation_id":null,"fault":null,"volume_id":"96f56139-61f7-4195-b815-b6504309d8c8","server_id":"f9bed4ee-0816-4a88-b2d6-1917071c8beb","device":"/dev/vdb","tag":null,"delete_on_termination":false,"read_only":false,"attached_at":null,"external":false,"host_name":null,"connector":{},"connection":{},"link":{},"link_node":null,"port":null}]','2e81abd4-0541-4fca-a2d9-a057a9b2c96d','building',NULL,NULL);
CREATE TABLE share_group_snapshots (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	user_id TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	group_id TEXT NOT NULL, 
	CONSTRAINT pk_share_group_snapshots PRIMARY KEY (id), 
	CONSTRAINT fk_share_group_snapshots_group_id FOREIGN KEY(group_id) REFERENCES share_groups (id)
);
INSERT INTO "share_group_snapshots" VALUES('d2128fa8-cce1-47ad-97a9-77a8591dcb4c','2026-12-29 02:48:07.437439','2026-12-29 02:48:07.468911','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'7d475aa2-ae7a-4202-a554-aece9957e0ab');
CREATE TABLE share_group_type_members (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	group_type_id TEXT NOT NULL, 
	share_type_id TEXT NOT NULL, 
	CONSTRAINT pk_share_group_type_members PRIMARY KEY (id), 
	CONSTRAINT fk_share_group_type_members_group_type_id FOREIGN KEY(group_type_id) REFERENCES share_group_types (id), 
	CONSTRAINT fk_share_group_type_members_share_type_id FOREIGN KEY(share_type_id) REFERENCES share_types (id)
);
INSERT INTO "share_group_type_members" VALUES('8cd8c2ad-162e-4a71-8c15-0fe928103650','2026-12-29 02:48:04.704599','2026-12-29 02:48:04.704599','285c3585-7d89-495d-aec2-b50cc07e1f80','f02df72a-0e3a-461f-b6da-07a8cc77f443');
INSERT INTO "share_group_type_members" VALUES('991f2dbe-4578-4e4b-8ac0-a4efb7f2bb0b','2026-12-29 02:48:06.276720','2026-12-29 02:48:06.276720','b3053a8a-7b88-45cc-8e64-fbf42a9eff80','9c445ed8-90c1-49fc-aed3-96813a4e54b5');
CREATE TABLE share_group_types (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT, 
	extra_specs JSON NOT NULL, 
	is_default BOOLEAN NOT NULL, 
	is_public BOOLEAN NOT NULL, 
	project_ids JSON NOT NULL, 
	CONSTRAINT pk_share_group_types PRIMARY KEY (id), 
	CONSTRAINT uq_share_group_types_name UNIQUE (name)
);
INSERT INTO "share_group_types" VALUES('285c3585-7d89-495d-aec2-b50cc07e1f80','2026-12-29 02:48:04.704598','2026-12-29 02:48:04.704598','default',NULL,'{}',1,1,'[]');
INSERT INTO "share_group_types" VALUES('b3053a8a-7b88-45cc-8e64-fbf42a9eff80','2026-12-29 02:48:06.276719','2026-12-29 02:48:06.288378','old',NULL,'{"a:b":"old"}',0,0,'["c89a1cc2261c4965bb9c2fa8007e27db"]');
CREATE TABLE share_groups (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	user_id TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	group_type_id TEXT NOT NULL, 
	share_type_ids JSON NOT NULL, 
	share_network_id TEXT, 
	source_id TEXT, 
	zone TEXT, 
	pool TEXT, 
	share_server_id TEXT, 
	CONSTRAINT pk_share_groups PRIMARY KEY (id), 
	CONSTRAINT fk_share_groups_group_type_id FOREIGN KEY(group_type_id) REFERENCES share_group_types (id), 
	CONSTRAINT fk_share_groups_share_network_id FOREIGN KEY(share_network_id) REFERENCES share_networks (id), 
	CONSTRAINT fk_share_groups_share_server_id FOREIGN KEY(share_server_id) REFERENCES share_servers (id)
);
INSERT INTO "share_groups" VALUES('7d475aa2-ae7a-4202-a554-aece9957e0ab','2026-12-29 02:48:07.241389','2026-12-29 02:48:07.299391','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880','old',NULL,'285c3585-7d89-495d-aec2-b50cc07e1f80','["f02df72a-0e3a-461f-b6da-07a8cc77f443"]',NULL,NULL,'az1','gamma#pool2','0bd7ae9c-6de7-4970-a9f7-c811bef49299');
CREATE TABLE share_networks (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	security_service_ids JSON NOT NULL, 
	edited_at DATETIME, 
	leaving BOOLEAN NOT NULL, 
	CONSTRAINT pk_share_networks PRIMARY KEY (id)
);
INSERT INTO "share_networks" VALUES('8b1f2b2e-b2db-4e29-9679-35769f2aec6b','2026-12-29 02:48:07.001983','2026-12-29 02:48:07.001983','c89a1cc2261c4965bb9c2fa8007e27db',NULL,NULL,'[]',NULL,0);
INSERT INTO "share_networks" VALUES('0677cf81-cd5d-4c31-a968-5ef61b86ad8e','2026-12-29 02:48:10.190769','2026-12-29 02:48:10.190769','df6e41f09a6045d691346d0f6019e885',NULL,NULL,'[]',NULL,0);
INSERT INTO "share_networks" VALUES('5572ef56-49e3-4b93-8a15-726c41eb86c2','2026-12-29 02:48:11.669940','2026-12-29 02:48:11.669940','df6e41f09a6045d691346d0f6019e885',NULL,NULL,'[]',NULL,0);
INSERT INTO "share_networks" VALUES('0e6f2464-eb23-47c5-888f-045c4925e467','2026-12-29 02:48:12.954681','2026-12-29 02:48:12.954681','df6e41f09a6045d691346d0f6019e885',NULL,NULL,'[]',NULL,0);
CREATE TABLE share_replicas (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	share_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	type_id TEXT NOT NULL, 
	features JSON NOT NULL, 
	size BIGINT NOT NULL, 
	pool TEXT, 
	zone TEXT, 
	share_network_id TEXT, 
	share_server_id TEXT, 
	migration TEXT, 
	state TEXT NOT NULL, 
	link TEXT NOT NULL, 
	synced_at DATETIME, 
	due_at DATETIME NOT NULL, 
	rescue_id TEXT, 
	CONSTRAINT pk_share_replicas PRIMARY KEY (id), 
	CONSTRAINT fk_share_replicas_share_id FOREIGN KEY(share_id) REFERENCES shares (id), 
	CONSTRAINT fk_share_replicas_share_network_id FOREIGN KEY(share_network_id) REFERENCES share_networks (id), 
	CONSTRAINT fk_share_replicas_share_server_id FOREIGN KEY(share_server_id) REFERENCES share_servers (id), 
	CONSTRAINT fk_share_replicas_type_id FOREIGN KEY(type_id) REFERENCES share_types (id)
);
INSERT INTO "share_replicas" VALUES('9fe0800c-a08e-4efa-9d19-307505c87fd9','2026-12-29 02:48:06.632346','2026-12-29 02:48:06.815204','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'7768e008-2196-4471-b017-95da1afe328e','88456e37765d4dd6a31f1fdecb0b5880','9c445ed8-90c1-49fc-aed3-96813a4e54b5','["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',1,'delta#pool1','az2',NULL,'7ffc63ae-64bd-40c8-af5d-de99ff6afc33',NULL,'in_sync','4b0980fa-c173-401c-ac96-f30a35cf5202','2026-12-29 02:48:06.765609','2026-12-29 02:49:06.763520',NULL);
INSERT INTO "share_replicas" VALUES('11afa169-ffe4-48c2-bf4e-fc98d8f06699','2026-12-29 02:48:10.722190','2026-12-29 02:48:10.722194','df6e41f09a6045d691346d0f6019e885','available',NULL,NULL,'01166c22-5d44-4f12-8b12-934388a03b6a','fe0b688155f24351910edd7c728cf9ec','e849fabf-f77f-440c-be44-3b09cf826aad','["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',1,'gamma#pool1','az1',NULL,'abe95d8d-f0be-49f7-ae6a-a449f698faf5',NULL,'out_of_sync','805ebf99-29ab-408e-8ece-9e18f0902e1e','2026-12-29 02:48:10.645509','2026-12-29 02:48:10.722189','c53fd593-c2f4-42aa-a231-7890516fd180');
INSERT INTO "share_replicas" VALUES('9eb734c2-2f4a-45b3-8082-72cae23a2777','2026-12-29 02:48:11.949664','2026-12-29 02:48:13.702530','df6e41f09a6045d691346d0f6019e885','replication_change',NULL,NULL,'8a77b0a0-1117-4646-bcb1-da37004f57fb','fe0b688155f24351910edd7c728cf9ec','dfc194d5-777d-48d2-917c-91e02caef2bb','["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',1,'delta#pool1','az2',NULL,'becef3d2-925f-411a-aae9-59c3efaccf11',NULL,'in_sync','ff6ea0ac-54df-4e7f-a73e-f1ad9a900e81','2026-12-29 02:48:11.995597','2026-12-29 02:49:11.994701',NULL);
INSERT INTO "share_replicas" VALUES('a944a88a-110f-4139-b05f-5167f08ac69b','2026-12-29 02:48:13.141283','2026-12-29 02:48:14.393033','df6e41f09a6045d691346d0f6019e885','replication_change',NULL,NULL,'35790413-21d4-4b32-8f6f-4d57da427ed1','fe0b688155f24351910edd7c728cf9ec','ccd72433-b088-4af7-8c0d-f5803b6b86a5','["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',1,'delta#pool1','az2',NULL,'becef3d2-925f-411a-aae9-59c3efaccf11',NULL,'in_sync','eaf4ab88-9c5c-444e-824e-b5a8a69af015','2026-12-29 02:48:13.161198','2026-12-29 02:49:13.160413',NULL);
CREATE TABLE share_servers (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	backend TEXT NOT NULL, 
	identifier TEXT NOT NULL, 
	share_network_id TEXT, 
	subnet_id TEXT, 
	is_imported BOOLEAN NOT NULL, 
	is_auto_deletable BOOLEAN NOT NULL, 
	is_built BOOLEAN NOT NULL, 
	network_id TEXT, 
	addresses JSON NOT NULL, 
	details JSON NOT NULL, 
	driver_options JSON NOT NULL, 
	CONSTRAINT pk_share_servers PRIMARY KEY (id), 
	CONSTRAINT fk_share_servers_share_network_id FOREIGN KEY(share_network_id) REFERENCES share_networks (id), 
	CONSTRAINT fk_share_servers_subnet_id FOREIGN KEY(subnet_id) REFERENCES share_subnets (id)
);
INSERT INTO "share_servers" VALUES('0bd7ae9c-6de7-4970-a9f7-c811bef49299','2026-12-29 02:48:06.309303','2026-12-29 02:48:06.434304','c89a1cc2261c4965bb9c2fa8007e27db','active',NULL,NULL,'gamma','0bd7ae9c-6de7-4970-a9f7-c811bef49299',NULL,NULL,0,1,1,'6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','["172.24.4.4"]','{"namespace":"simulated-0bd7ae9c-6de7-4970-a9f7-c811bef49299","addresses":"172.24.4.4"}','{}');
INSERT INTO "share_servers" VALUES('7ffc63ae-64bd-40c8-af5d-de99ff6afc33','2026-12-29 02:48:06.632345','2026-12-29 02:48:06.732154','c89a1cc2261c4965bb9c2fa8007e27db','active',NULL,NULL,'delta','7ffc63ae-64bd-40c8-af5d-de99ff6afc33',NULL,NULL,0,1,1,'6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','["172.24.4.5"]','{"namespace":"simulated-7ffc63ae-64bd-40c8-af5d-de99ff6afc33","addresses":"172.24.4.5"}','{}');
INSERT INTO "share_servers" VALUES('f38a0759-677a-456c-80c9-5d8cd12ad116','2026-12-29 02:48:07.031083','2026-12-29 02:48:07.175502','c89a1cc2261c4965bb9c2fa8007e27db','active',NULL,NULL,'alpha','f38a0759-677a-456c-80c9-5d8cd12ad116','8b1f2b2e-b2db-4e29-9679-35769f2aec6b','a3eb00d3-3365-4b06-adfd-922c4130bb58',0,1,1,'5e0468db-57f2-4852-811d-cf9680c9426e','["10.0.0.2"]','{"namespace":"simulated-f38a0759-677a-456c-80c9-5d8cd12ad116","addresses":"10.0.0.2"}','{}');
INSERT INTO "share_servers" VALUES('7a92bc0c-a2ed-4832-84e7-ba9e4ae37bbb','2026-12-29 02:48:10.209071','2026-12-29 02:48:10.315690','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'alpha','7a92bc0c-a2ed-4832-84e7-ba9e4ae37bbb','0677cf81-cd5d-4c31-a968-5ef61b86ad8e','bde2ff48-0385-4f70-944c-8912460e4e48',0,1,1,'d342c4e2-106a-4e6e-b621-75df6c64845a','["10.0.0.2"]','{"namespace":"simulated-7a92bc0c-a2ed-4832-84e7-ba9e4ae37bbb","addresses":"10.0.0.2"}','{}');
INSERT INTO "share_servers" VALUES('abe95d8d-f0be-49f7-ae6a-a449f698faf5','2026-12-29 02:48:10.373847','2026-12-29 02:48:10.437886','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'gamma','abe95d8d-f0be-49f7-ae6a-a449f698faf5',NULL,NULL,0,1,1,'6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','["172.24.4.6"]','{"namespace":"simulated-abe95d8d-f0be-49f7-ae6a-a449f698faf5","addresses":"172.24.4.6"}','{}');
INSERT INTO "share_servers" VALUES('becef3d2-925f-411a-aae9-59c3efaccf11','2026-12-29 02:48:10.601357','2026-12-29 02:48:10.636735','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'delta','becef3d2-925f-411a-aae9-59c3efaccf11',NULL,NULL,0,1,1,'6af0b8bb-03a4-4673-9afc-f29f4f7afa4c','["172.24.4.7"]','{"namespace":"simulated-becef3d2-925f-411a-aae9-59c3efaccf11","addresses":"172.24.4.7"}','{}');
INSERT INTO "share_servers" VALUES('fd068e35-af34-4c61-ac86-e991ec90fb9b','2026-12-29 02:48:13.683012','2026-12-29 02:48:14.012809','df6e41f09a6045d691346d0f6019e885','creating','share.server.create.v1:d50b52a6-508a-409d-8b1c-18c6b7582db8',NULL,'beta','fd068e35-af34-4c61-ac86-e991ec90fb9b','5572ef56-49e3-4b93-8a15-726c41eb86c2','bc9c9bdc-2880-43dd-ac74-c757ca963ddb',0,1,0,'254eb48c-5216-475d-b56b-fc9191680f95','["10.0.0.2"]','{}','{}');
INSERT INTO "share_servers" VALUES('6ce12fa6-3339-4786-b3b7-1bf8b05af38b','2026-12-29 02:48:14.363233','2026-12-29 02:48:14.363233','df6e41f09a6045d691346d0f6019e885','creating','share.server.create.v1:33aa38ab-7195-473c-98a3-d2af2ff01f0e',NULL,'alpha','6ce12fa6-3339-4786-b3b7-1bf8b05af38b','0e6f2464-eb23-47c5-888f-045c4925e467','a4e24f38-ecd1-4a32-a7ab-8c619d51b75d',0,1,0,NULL,'[]','{}','{}');
CREATE TABLE share_snapshots (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	share_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	type_id TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	size BIGINT NOT NULL, 
	group_snapshot_id TEXT, 
	location TEXT, 
	copies JSON NOT NULL, 
	driver_options JSON NOT NULL, 
	CONSTRAINT pk_share_snapshots PRIMARY KEY (id), 
	CONSTRAINT fk_share_snapshots_group_snapshot_id FOREIGN KEY(group_snapshot_id) REFERENCES share_group_snapshots (id), 
	CONSTRAINT fk_share_snapshots_share_id FOREIGN KEY(share_id) REFERENCES shares (id)
);
INSERT INTO "share_snapshots" VALUES('5c2bb8b7-5088-40af-9097-4f169c600e66','2026-12-29 02:48:06.504361','2026-12-29 02:48:06.790738','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'7768e008-2196-4471-b017-95da1afe328e','88456e37765d4dd6a31f1fdecb0b5880','9c445ed8-90c1-49fc-aed3-96813a4e54b5',NULL,NULL,1,NULL,'skerry-snapshots/snapshot-0c9cc70b-f2cf-5a78-b91e-2e19d0a8c9fd','{"c89a4a61-31c3-4b7e-9f42-6f2a11157dee":"skerry-snapshots/snapshot-0c9cc70b-f2cf-5a78-b91e-2e19d0a8c9fd","9fe0800c-a08e-4efa-9d19-307505c87fd9":"skerry-snapshots/snapshot-ca2bb426-e1c1-51da-9293-829a9f878657"}','{}');
INSERT INTO "share_snapshots" VALUES('bbd0da91-f21a-433e-8f78-d72d6dcad02e','2026-12-29 02:48:07.437440','2026-12-29 02:48:07.468910','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'6ce24989-a824-4395-a43a-9fc15a54768a','88456e37765d4dd6a31f1fdecb0b5880','f02df72a-0e3a-461f-b6da-07a8cc77f443',NULL,NULL,1,'d2128fa8-cce1-47ad-97a9-77a8591dcb4c','skerry-snapshots/snapshot-376fa88f-6519-5102-842a-a2932b07bd1d','{"bc37ed53-a547-4606-8a03-8be4de3f047f":"skerry-snapshots/snapshot-376fa88f-6519-5102-842a-a2932b07bd1d"}','{}');
INSERT INTO "share_snapshots" VALUES('8271e315-514b-4fdc-ab7d-1f546530dbf4','2026-12-29 02:48:10.539851','2026-12-29 02:48:10.722192','df6e41f09a6045d691346d0f6019e885','available',NULL,NULL,'01166c22-5d44-4f12-8b12-934388a03b6a','fe0b688155f24351910edd7c728cf9ec','e849fabf-f77f-440c-be44-3b09cf826aad',NULL,NULL,1,NULL,'skerry-snapshots/snapshot-5481042e-655b-59a7-9699-0b8f06f75cf0','{"11afa169-ffe4-48c2-bf4e-fc98d8f06699":"skerry-snapshots/snapshot-c9cc940f-8cb8-562d-9b63-4ff8cbfbaabf","9fa0a09a-2865-48cd-beb7-2ae344595e0d":"skerry-snapshots/snapshot-5481042e-655b-59a7-9699-0b8f06f75cf0"}','{}');
INSERT INTO "share_snapshots" VALUES('8b88327a-15ff-40a0-ab75-ca80e5ee1bc3','2026-12-29 02:48:11.859049','2026-12-29 02:48:12.023224','df6e41f09a6045d691346d0f6019e885','available',NULL,NULL,'8a77b0a0-1117-4646-bcb1-da37004f57fb','fe0b688155f24351910edd7c728cf9ec','dfc194d5-777d-48d2-917c-91e02caef2bb',NULL,NULL,1,NULL,'skerry-snapshots/snapshot-94dbbad9-89f1-5b8a-b8c2-3f5ad71ab026','{"dd8b0351-14d8-4a8d-b12d-ad3226cf7696":"skerry-snapshots/snapshot-94dbbad9-89f1-5b8a-b8c2-3f5ad71ab026","9eb734c2-2f4a-45b3-8082-72cae23a2777":"skerry-snapshots/snapshot-fba2fe71-2e9a-5e59-a9cc-23400c29597c"}','{}');
INSERT INTO "share_snapshots" VALUES('2078abe8-25b0-45a7-b79e-cb43ba046dc5','2026-12-29 02:48:13.112844','2026-12-29 02:48:13.170202','df6e41f09a6045d691346d0f6019e885','available',NULL,NULL,'35790413-21d4-4b32-8f6f-4d57da427ed1','fe0b688155f24351910edd7c728cf9ec','ccd72433-b088-4af7-8c0d-f5803b6b86a5',NULL,NULL,1,NULL,'skerry-snapshots/snapshot-d23fbe02-14a1-5bec-9d19-dbd53d158847','{"9186fba1-fd6f-41fb-8fdd-754b56ea7b8a":"skerry-snapshots/snapshot-d23fbe02-14a1-5bec-9d19-dbd53d158847","a944a88a-110f-4139-b05f-5167f08ac69b":"skerry-snapshots/snapshot-9a041275-b4f7-585d-bc48-08a0515bdbf6"}','{}');
CREATE TABLE share_subnets (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	share_network_id TEXT NOT NULL, 
	zone TEXT, 
	neutron_net_id TEXT, 
	neutron_subnet_id TEXT, 
	leaving BOOLEAN NOT NULL, 
	network_type TEXT, 
	segmentation_id BIGINT, 
	cidr TEXT, 
	gateway TEXT, 
	mtu BIGINT, 
	ip_version BIGINT, 
	CONSTRAINT pk_share_subnets PRIMARY KEY (id), 
	CONSTRAINT fk_share_subnets_share_network_id FOREIGN KEY(share_network_id) REFERENCES share_networks (id)
);
INSERT INTO "share_subnets" VALUES('a3eb00d3-3365-4b06-adfd-922c4130bb58','2026-12-29 02:48:07.001984','2026-12-29 02:48:07.117830','c89a1cc2261c4965bb9c2fa8007e27db','8b1f2b2e-b2db-4e29-9679-35769f2aec6b',NULL,'5e0468db-57f2-4852-811d-cf9680c9426e','5d73ddfd-64d9-4fc7-b7f0-e4c4bfd42872',0,NULL,NULL,'10.0.0.0/24','10.0.0.1',1500,4);
INSERT INTO "share_subnets" VALUES('bde2ff48-0385-4f70-944c-8912460e4e48','2026-12-29 02:48:10.190770','2026-12-29 02:48:10.280676','df6e41f09a6045d691346d0f6019e885','0677cf81-cd5d-4c31-a968-5ef61b86ad8e',NULL,'d342c4e2-106a-4e6e-b621-75df6c64845a','6e382819-e59a-4141-8818-f00ad63f63f6',0,NULL,NULL,'10.0.0.0/24','10.0.0.1',1500,4);
INSERT INTO "share_subnets" VALUES('bc9c9bdc-2880-43dd-ac74-c757ca963ddb','2026-12-29 02:48:11.669941','2026-12-29 02:48:14.012810','df6e41f09a6045d691346d0f6019e885','5572ef56-49e3-4b93-8a15-726c41eb86c2',NULL,'254eb48c-5216-475d-b56b-fc9191680f95','8235d271-1f30-41a7-966b-c6065e33511c',0,NULL,NULL,'10.0.0.0/24','10.0.0.1',1500,4);
INSERT INTO "share_subnets" VALUES('a4e24f38-ecd1-4a32-a7ab-8c619d51b75d','2026-12-29 02:48:12.954682','2026-12-29 02:48:12.954682','df6e41f09a6045d691346d0f6019e885','0e6f2464-eb23-47c5-888f-045c4925e467',NULL,'87f82629-fc85-4c20-bbb7-ab2fadc3ba91','cbe5ab0a-b79d-4f5f-8ab1-e0dcc7ac919f',0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE share_types (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT, 
	extra_specs JSON NOT NULL, 
	is_default BOOLEAN NOT NULL, 
	is_public BOOLEAN NOT NULL, 
	project_ids JSON NOT NULL, 
	CONSTRAINT pk_share_types PRIMARY KEY (id), 
	CONSTRAINT uq_share_types_name UNIQUE (name)
);
INSERT INTO "share_types" VALUES('f02df72a-0e3a-461f-b6da-07a8cc77f443','2026-12-29 02:48:04.704596','2026-12-29 02:48:04.704596','default',NULL,'{"snapshot_support":"True","create_share_from_snapshot_support":"True","revert_to_snapshot_support":"True","mount_snapshot_support":"True","driver_handles_share_servers":"False"}',1,1,'[]');
INSERT INTO "share_types" VALUES('f88c4b30-5ff3-4487-a7c2-a66fffd06414','2026-12-29 02:48:04.704597','2026-12-29 02:48:04.704597','isolated',NULL,'{"snapshot_support":"True","create_share_from_snapshot_support":"True","revert_to_snapshot_support":"True","mount_snapshot_support":"True","driver_handles_share_servers":"True"}',0,1,'[]');
INSERT INTO "share_types" VALUES('9c445ed8-90c1-49fc-aed3-96813a4e54b5','2026-12-29 02:48:06.253879','2026-12-29 02:48:06.267211','old',NULL,'{"snapshot_support":"True","create_share_from_snapshot_support":"True","revert_to_snapshot_support":"True","mount_snapshot_support":"True","driver_handles_share_servers":"False","a:b":"old","replication_type":"readable"}',0,0,'["c89a1cc2261c4965bb9c2fa8007e27db"]');
INSERT INTO "share_types" VALUES('a5ee3846-3bb0-4cb8-9326-8d467a268136','2026-12-29 02:48:07.409144','2026-12-29 02:48:07.409144','type2',NULL,'{"snapshot_support":"True","create_share_from_snapshot_support":"True","revert_to_snapshot_support":"True","mount_snapshot_support":"True","driver_handles_share_servers":"False","share_backend_name":"none"}',0,1,'[]');
INSERT INTO "share_types" VALUES('e849fabf-f77f-440c-be44-3b09cf826aad','2026-12-29 02:48:10.363353','2026-12-29 02:48:10.363353','type3',NULL,'{"snapshot_support":"True","create_share_from_snapshot_support":"True","revert_to_snapshot_support":"True","mount_snapshot_support":"True","driver_handles_share_servers":"False","replication_type":"readable"}',0,1,'[]');
INSERT INTO "share_types" VALUES('dfc194d5-777d-48d2-917c-91e02caef2bb','2026-12-29 02:48:11.694432','2026-12-29 02:48:11.694432','type4',NULL,'{"snapshot_support":"True","create_share_from_snapshot_support":"True","revert_to_snapshot_support":"True","mount_snapshot_support":"True","driver_handles_share_servers":"False","replication_type":"readable"}',0,1,'[]');
INSERT INTO "share_types" VALUES('ccd72433-b088-4af7-8c0d-f5803b6b86a5','2026-12-29 02:48:12.973183','2026-12-29 02:48:12.973183','type5',NULL,'{"snapshot_support":"True","create_share_from_snapshot_support":"True","revert_to_snapshot_support":"True","mount_snapshot_support":"True","driver_handles_share_servers":"False","replication_type":"readable"}',0,1,'[]');
CREATE TABLE shares (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	user_id TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	metadata JSON NOT NULL, 
	size BIGINT NOT NULL, 
	type_id TEXT NOT NULL, 
	zone TEXT, 
	pool TEXT, 
	instance_id TEXT NOT NULL, 
	protocol TEXT NOT NULL, 
	is_public BOOLEAN NOT NULL, 
	features JSON NOT NULL, 
	share_network_id TEXT, 
	share_server_id TEXT, 
	snapshot_id TEXT, 
	group_id TEXT, 
	is_from_group_snapshot BOOLEAN NOT NULL, 
	replication_type TEXT, 
	task_state TEXT, 
	is_frozen BOOLEAN NOT NULL, 
	wanted_size BIGINT, 
	managed_from TEXT, 
	driver_options JSON NOT NULL, 
	CONSTRAINT pk_shares PRIMARY KEY (id), 
	CONSTRAINT fk_shares_group_id FOREIGN KEY(group_id) REFERENCES share_groups (id), 
	CONSTRAINT fk_shares_share_network_id FOREIGN KEY(share_network_id) REFERENCES share_networks (id), 
	CONSTRAINT fk_shares_share_server_id FOREIGN KEY(share_server_id) REFERENCES share_servers (id), 
	CONSTRAINT fk_shares_type_id FOREIGN KEY(type_id) REFERENCES share_types (id), 
	CONSTRAINT uq_shares_instance_id UNIQUE (instance_id)
);
INSERT INTO "shares" VALUES('7768e008-2196-4471-b017-95da1afe328e','2026-12-29 02:48:06.309304','2026-12-29 02:48:06.473599','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880','old',NULL,'{"key":"old"}',1,'9c445ed8-90c1-49fc-aed3-96813a4e54b5','az1','gamma#pool1','c89a4a61-31c3-4b7e-9f42-6f2a11157dee','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',NULL,'0bd7ae9c-6de7-4970-a9f7-c811bef49299',NULL,NULL,0,'readable',NULL,0,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('8f01a698-0f26-4946-8c4e-e0937361cd5c','2026-12-29 02:48:07.031084','2026-12-29 02:48:07.203217','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'{}',1,'f88c4b30-5ff3-4487-a7c2-a66fffd06414','az1','alpha#pool1','99507bf6-0b3d-421e-bc90-ff6a6ea9d310','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]','8b1f2b2e-b2db-4e29-9679-35769f2aec6b','f38a0759-677a-456c-80c9-5d8cd12ad116',NULL,NULL,0,NULL,NULL,0,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('6ce24989-a824-4395-a43a-9fc15a54768a','2026-12-29 02:48:07.327620','2026-12-29 02:48:07.391800','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'{}',1,'f02df72a-0e3a-461f-b6da-07a8cc77f443','az1','gamma#pool2','bc37ed53-a547-4606-8a03-8be4de3f047f','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',NULL,'0bd7ae9c-6de7-4970-a9f7-c811bef49299',NULL,'7d475aa2-ae7a-4202-a554-aece9957e0ab',0,NULL,NULL,0,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('65ce10c1-5658-47ba-b5ab-1b4ceb423f31','2026-12-29 02:48:07.413450','2026-12-29 02:48:07.413452','c89a1cc2261c4965bb9c2fa8007e27db','error',NULL,'No valid host was found. Ruled out: does not offer driver_handles_share_servers=False (3); does not offer share_backend_name=none (3).','88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'{}',1,'a5ee3846-3bb0-4cb8-9326-8d467a268136',NULL,NULL,'48b789ec-7b81-4482-88a3-50bf6d264406','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('cfd24255-7c66-4dd3-a476-f1b856639200','2026-12-29 02:48:10.209072','2026-12-29 02:48:10.345594','df6e41f09a6045d691346d0f6019e885','available',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'f88c4b30-5ff3-4487-a7c2-a66fffd06414','az1','alpha#pool2','bce2aa2e-24b4-40c4-8201-13eae54d9cd0','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]','0677cf81-cd5d-4c31-a968-5ef61b86ad8e','7a92bc0c-a2ed-4832-84e7-ba9e4ae37bbb',NULL,NULL,0,NULL,NULL,0,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('01166c22-5d44-4f12-8b12-934388a03b6a','2026-12-29 02:48:10.373848','2026-12-29 02:48:10.722193','df6e41f09a6045d691346d0f6019e885','available',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'e849fabf-f77f-440c-be44-3b09cf826aad','az2','delta#pool1','9fa0a09a-2865-48cd-beb7-2ae344595e0d','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',NULL,'becef3d2-925f-411a-aae9-59c3efaccf11',NULL,NULL,0,'readable',NULL,0,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('8a77b0a0-1117-4646-bcb1-da37004f57fb','2026-12-29 02:48:11.703471','2026-12-29 02:48:14.001862','df6e41f09a6045d691346d0f6019e885','replication_change','share.replica.promote.v1:27d534dc-27e4-4d50-af80-33872f6087a9',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'dfc194d5-777d-48d2-917c-91e02caef2bb','az1','gamma#pool2','dd8b0351-14d8-4a8d-b12d-ad3226cf7696','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',NULL,'abe95d8d-f0be-49f7-ae6a-a449f698faf5',NULL,NULL,0,'readable',NULL,1,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('35790413-21d4-4b32-8f6f-4d57da427ed1','2026-12-29 02:48:12.982659','2026-12-29 02:48:14.393034','df6e41f09a6045d691346d0f6019e885','replication_change','share.replica.promote.v1:9aa98d5c-bade-4a9c-9aa6-bbd7dc6dc5a3',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'ccd72433-b088-4af7-8c0d-f5803b6b86a5','az1','gamma#pool1','9186fba1-fd6f-41fb-8fdd-754b56ea7b8a','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]',NULL,'abe95d8d-f0be-49f7-ae6a-a449f698faf5',NULL,NULL,0,'readable',NULL,0,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('0d2834ac-a65c-45b2-8b51-de144ae4c10e','2026-12-29 02:48:13.683013','2026-12-29 02:48:13.683013','df6e41f09a6045d691346d0f6019e885','creating','share.create.v1:c0c99154-0c9f-44a9-94df-e383d59d9a85',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'f88c4b30-5ff3-4487-a7c2-a66fffd06414','az2','beta#pool1','d879c866-5dcf-4e49-a359-241e73a944fb','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]','5572ef56-49e3-4b93-8a15-726c41eb86c2','fd068e35-af34-4c61-ac86-e991ec90fb9b',NULL,NULL,0,NULL,NULL,0,NULL,NULL,'{}');
INSERT INTO "shares" VALUES('4b36380f-e32f-4a0b-ae7b-f7328e93a6a5','2026-12-29 02:48:14.363234','2026-12-29 02:48:14.363234','df6e41f09a6045d691346d0f6019e885','creating','share.create.v1:31470204-5e0e-446c-9ace-82c56ed38623',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'f88c4b30-5ff3-4487-a7c2-a66fffd06414','az1','alpha#pool1','c112b8c8-c6d5-4587-aea6-66ebbac35475','NFS',0,'["snapshot_support","create_share_from_snapshot_support","revert_to_snapshot_support","mount_snapshot_support"]','0e6f2464-eb23-47c5-888f-045c4925e467','6ce12fa6-3339-4786-b3b7-1bf8b05af38b',NULL,NULL,0,NULL,NULL,0,NULL,NULL,'{}');
CREATE TABLE spent_image_ids (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_spent_image_ids PRIMARY KEY (id)
);
INSERT INTO "spent_image_ids" VALUES('22289857-ce12-4d6c-958b-d364d1a8ed12','2026-12-29 02:48:05.254273','2026-12-29 02:48:05.254273');
INSERT INTO "spent_image_ids" VALUES('b70e3620-d783-4943-a5ce-dcc6a9676ef7','2026-12-29 02:48:07.542611','2026-12-29 02:48:07.542611');
INSERT INTO "spent_image_ids" VALUES('2aba4648-89ba-44db-9e85-2cf76af670e3','2026-12-29 02:48:08.301636','2026-12-29 02:48:08.301636');
INSERT INTO "spent_image_ids" VALUES('662e7bda-9fea-48cd-bebe-fd6e86c21502','2026-12-29 02:48:09.010373','2026-12-29 02:48:09.010373');
INSERT INTO "spent_image_ids" VALUES('fa51aa71-5ccd-4859-a35f-acff58168367','2026-12-29 02:48:09.176626','2026-12-29 02:48:09.176626');
INSERT INTO "spent_image_ids" VALUES('0edde3a4-782b-483f-ae30-7b6bc3e2c4aa','2026-12-29 02:48:09.531160','2026-12-29 02:48:09.531160');
INSERT INTO "spent_image_ids" VALUES('6b0af061-42bb-4529-9d3f-16272418b1ed','2026-12-29 02:48:09.839627','2026-12-29 02:48:09.839627');
INSERT INTO "spent_image_ids" VALUES('b58fbf00-6add-4b3d-8d70-97cef77edef2','2026-12-29 02:48:10.048497','2026-12-29 02:48:10.048497');
INSERT INTO "spent_image_ids" VALUES('206558de-6212-48ae-b21d-759880ed2fa0','2026-12-29 02:48:10.741625','2026-12-29 02:48:10.741625');
INSERT INTO "spent_image_ids" VALUES('a393c1ba-7de1-40a3-bdfa-5eeb392b92c5','2026-12-29 02:48:11.174337','2026-12-29 02:48:11.174337');
INSERT INTO "spent_image_ids" VALUES('c3ae1978-a3fb-4b3e-88a9-34eec14d210e','2026-12-29 02:48:11.369730','2026-12-29 02:48:11.369730');
INSERT INTO "spent_image_ids" VALUES('cbd92d4b-a790-4c43-9e8d-ef0007bc9738','2026-12-29 02:48:11.516985','2026-12-29 02:48:11.516985');
INSERT INTO "spent_image_ids" VALUES('84f7690f-923e-4f45-8492-ca0e9d21711a','2026-12-29 02:48:11.634020','2026-12-29 02:48:11.634020');
INSERT INTO "spent_image_ids" VALUES('342f60eb-fe5c-45f8-b590-f435309dc6ac','2026-12-29 02:48:12.072589','2026-12-29 02:48:12.072589');
INSERT INTO "spent_image_ids" VALUES('65de2cda-a0fa-4e07-813c-d155c50efa06','2026-12-29 02:48:12.266086','2026-12-29 02:48:12.266086');
INSERT INTO "spent_image_ids" VALUES('119e22b1-f8aa-4769-ab09-55fd9e3cef89','2026-12-29 02:48:12.509032','2026-12-29 02:48:12.509032');
INSERT INTO "spent_image_ids" VALUES('4d6d06a6-3008-4390-902d-1c2d4a369eb8','2026-12-29 02:48:12.627225','2026-12-29 02:48:12.627225');
INSERT INTO "spent_image_ids" VALUES('b1d1f963-928b-49dd-8cc7-956d0c38e736','2026-12-29 02:48:12.878236','2026-12-29 02:48:12.878236');
INSERT INTO "spent_image_ids" VALUES('6f5ade8d-5284-4c48-9a78-4d97294714d5','2026-12-29 02:48:13.199018','2026-12-29 02:48:13.199018');
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE subnets (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	network_id TEXT NOT NULL, 
	ip_version BIGINT NOT NULL, 
	cidr TEXT NOT NULL, 
	gateway_ip TEXT, 
	enable_dhcp BOOLEAN NOT NULL, 
	allocation_pools JSON NOT NULL, 
	dns_nameservers JSON NOT NULL, 
	host_routes JSON NOT NULL, 
	CONSTRAINT pk_subnets PRIMARY KEY (id), 
	CONSTRAINT fk_subnets_network_id FOREIGN KEY(network_id) REFERENCES networks (id)
);
INSERT INTO "subnets" VALUES('71e54ec4-3705-4c3b-afde-82ecd5b44361','2026-12-29 02:48:04.704592','2026-12-29 02:48:04.704592','b2d077df36594dd4b3c2aac462a7f522','public','','6af0b8bb-03a4-4673-9afc-f29f4f7afa4c',4,'172.24.4.0/24','172.24.4.1',1,'[["172.24.4.2","172.24.4.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('ad737265-2477-4071-9d04-e5f77988cdf5','2026-12-29 02:48:05.469666','2026-12-29 02:48:05.469666','c89a1cc2261c4965bb9c2fa8007e27db','old','old','86e88f80-30bc-413f-97ce-319a5d4e1235',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('5d73ddfd-64d9-4fc7-b7f0-e4c4bfd42872','2026-12-29 02:48:06.988322','2026-12-29 02:48:06.988322','c89a1cc2261c4965bb9c2fa8007e27db','','','5e0468db-57f2-4852-811d-cf9680c9426e',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('b2a990cb-c8eb-456d-b89e-2b2c1c4b0899','2026-12-29 02:48:07.537941','2026-12-29 02:48:07.537941','c89a1cc2261c4965bb9c2fa8007e27db','','','766cbf4e-079f-4cd1-a7cc-4e6b496d39ee',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('9ebbc3ce-b62b-4553-83a2-879a7dd0d345','2026-12-29 02:48:08.296509','2026-12-29 02:48:08.296509','c89a1cc2261c4965bb9c2fa8007e27db','','','7e7aa5b8-1fb3-49db-8e18-11235b18bfb5',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('7a5b83e6-411e-4a6c-994e-f0e695a2c0f1','2026-12-29 02:48:09.383904','2026-12-29 02:48:09.383904','df6e41f09a6045d691346d0f6019e885','','','8d732326-c6eb-4950-8a91-7d1bd227397b',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('f3e8dd6f-14e9-4442-ad68-541a61bcc149','2026-12-29 02:48:09.524160','2026-12-29 02:48:09.524160','df6e41f09a6045d691346d0f6019e885','','','028ebaaf-1515-43bd-af3f-54406768b43e',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('0bbd2f92-f400-4bc0-bea5-6da12d323bee','2026-12-29 02:48:09.835155','2026-12-29 02:48:09.835155','df6e41f09a6045d691346d0f6019e885','','','4775a7af-d6ca-477a-949f-21a1fa1c7cde',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('6e382819-e59a-4141-8818-f00ad63f63f6','2026-12-29 02:48:10.186248','2026-12-29 02:48:10.186248','df6e41f09a6045d691346d0f6019e885','','','d342c4e2-106a-4e6e-b621-75df6c64845a',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('98d3a1d7-3026-4a7b-80b1-d69d494a4e56','2026-12-29 02:48:11.360489','2026-12-29 02:48:11.360489','df6e41f09a6045d691346d0f6019e885','','','406b3224-bca1-4a37-aebf-44c236749be1',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('fbfc411c-cff6-4130-8bb7-fd1c146a271a','2026-12-29 02:48:11.514361','2026-12-29 02:48:11.514361','df6e41f09a6045d691346d0f6019e885','','','19fea7a8-b341-4967-bb32-dc44cc59abdd',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('8235d271-1f30-41a7-966b-c6065e33511c','2026-12-29 02:48:11.664533','2026-12-29 02:48:11.664533','df6e41f09a6045d691346d0f6019e885','','','254eb48c-5216-475d-b56b-fc9191680f95',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('52a05ecb-8d86-41a6-8644-9cffd69e3fa7','2026-12-29 02:48:12.494344','2026-12-29 02:48:12.494344','df6e41f09a6045d691346d0f6019e885','','','55ee4293-c53c-4488-95d0-e38f3f5424fd',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('6a847c7f-6485-4011-80d1-dfe8b247f6a1','2026-12-29 02:48:12.624300','2026-12-29 02:48:12.624300','df6e41f09a6045d691346d0f6019e885','','','ec6a6947-beac-4f1a-b5bc-79315d2cdb3f',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('cbe5ab0a-b79d-4f5f-8ab1-e0dcc7ac919f','2026-12-29 02:48:12.946212','2026-12-29 02:48:12.946212','df6e41f09a6045d691346d0f6019e885','','','87f82629-fc85-4c20-bbb7-ab2fadc3ba91',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('f0b75281-de95-4e3c-92f5-7a30b6b73150','2026-12-29 02:48:13.616300','2026-12-29 02:48:13.616300','df6e41f09a6045d691346d0f6019e885','','','86dca508-4b78-48aa-a53a-269bd31e5eaa',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
INSERT INTO "subnets" VALUES('eef6c1f9-12b4-4a5c-88ed-8ff516c065af','2026-12-29 02:48:14.297157','2026-12-29 02:48:14.297157','df6e41f09a6045d691346d0f6019e885','','','c27d9cd9-b9c0-409f-ae72-f1bbe0402e7e',4,'10.0.0.0/24','10.0.0.1',1,'[["10.0.0.2","10.0.0.254"]]','[]','[]');
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	user_id TEXT NOT NULL, 
	target_id TEXT, 
	scope TEXT, 
	roles JSON NOT NULL, 
	methods JSON NOT NULL, 
	credential_id TEXT, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_tokens PRIMARY KEY (id), 
	CONSTRAINT fk_tokens_credential_id FOREIGN KEY(credential_id) REFERENCES application_credentials (id), 
	CONSTRAINT fk_tokens_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "tokens" VALUES('b5e7ea96355a61af7394dc3aa7c6b45c3ea30235c1c262b791eed18b408de2bd','2026-12-29 02:48:04.954942','2026-12-29 02:48:04.954942','214c1d6e2bd74c5cb6af153ca2408276','b2d077df36594dd4b3c2aac462a7f522','project','["admin","manager","member","reader"]','["password"]',NULL,'2026-12-29 03:48:04.954942');
INSERT INTO "tokens" VALUES('cae988451edcded404918643bafa08bf091adf718a14435b03db851be899bd23','2026-12-29 02:48:05.137423','2026-12-29 02:48:05.137423','88456e37765d4dd6a31f1fdecb0b5880','c89a1cc2261c4965bb9c2fa8007e27db','project','["member","reader"]','["password"]',NULL,'2026-12-29 03:48:05.137423');
INSERT INTO "tokens" VALUES('dc749955d6272f9418824d09e6259717c1025e3de6d1e2e974366bc8617770dd','2026-12-29 02:48:09.119080','2026-12-29 02:48:09.119080','fe0b688155f24351910edd7c728cf9ec','df6e41f09a6045d691346d0f6019e885','project','["member","reader"]','["password"]',NULL,'2026-12-29 03:48:09.119080');
CREATE TABLE users (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT, 
	domain_id TEXT NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	default_project_id TEXT, 
	password_hash TEXT, 
	extra JSON NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT fk_users_domain_id FOREIGN KEY(domain_id) REFERENCES projects (id), 
	CONSTRAINT uq_users_name_domain_id UNIQUE (name, domain_id)
);
INSERT INTO "users" VALUES('214c1d6e2bd74c5cb6af153ca2408276','2026-12-29 02:48:04.704581','2026-12-29 02:48:04.704583','admin',NULL,'default',1,NULL,'$argon2id$v=19$m=19456,t=2,p=1$+7w9JHyVVCZjBWvqiP5zvg$bMSmQnCSG8CXSvdW9JoSfsWVrBF5/+VPolYcn3Fr01M','{}');
INSERT INTO "users" VALUES('fe0b688155f24351910edd7c728cf9ec','2026-12-29 02:48:04.704587','2026-12-29 02:48:04.704589','demo',NULL,'default',1,NULL,'$argon2id$v=19$m=19456,t=2,p=1$EV99TDCBsOQknhMEcM8PMQ$3SfyCx0dPnk+TVyx3pPbw+Nz9uKRmXeQ7loBCknUP50','{}');
INSERT INTO "users" VALUES('88456e37765d4dd6a31f1fdecb0b5880','2026-12-29 02:48:05.111465','2026-12-29 02:48:05.111465','user1',NULL,'default',1,NULL,'$argon2id$v=19$m=19456,t=2,p=1$gOGxfSjkgC39Y5ewOaQyfQ$SsLQJa2j2pT5Xyywyrw57pb0P2TJ3OpjbOKEE4oSSTk','{}');
CREATE TABLE volume_attachments (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	volume_id TEXT NOT NULL, 
	server_id TEXT, 
	device TEXT, 
	tag TEXT, 
	delete_on_termination BOOLEAN NOT NULL, 
	read_only BOOLEAN NOT NULL, 
	attached_at DATETIME, 
	external BOOLEAN NOT NULL, 
	host_name TEXT, 
	connector JSON NOT NULL, 
	connection JSON NOT NULL, 
	link JSON NOT NULL, 
	link_node TEXT, 
	port BIGINT, 
	CONSTRAINT pk_volume_attachments PRIMARY KEY (id), 
	CONSTRAINT fk_volume_attachments_volume_id FOREIGN KEY(volume_id) REFERENCES volumes (id)
);
INSERT INTO "volume_attachments" VALUES('2c7f6bba-c42d-4ed7-a026-b8016dd23d6d','2026-12-29 02:48:05.986818','2026-12-29 02:48:06.090122','c89a1cc2261c4965bb9c2fa8007e27db','attached',NULL,NULL,'fd9e2796-fb21-42ed-b17e-900afc9733d0',NULL,NULL,NULL,0,0,'2026-12-29 02:48:06.090122',1,'outsider','{"host":"outsider","initiator":"iqn.2026-01.test:outsider"}','{"id":"2c7f6bba-c42d-4ed7-a026-b8016dd23d6d","protocol":"nbd","address":"127.0.0.1","port":23992,"name":"volume-fd9e2796-fb21-42ed-b17e-900afc9733d0","username":"4be6912b7dccd17f271d","password":"8VjGmgi_RZjFZgim","read_only":false,"shared":false,"limits":{}}','{}',NULL,23992);
INSERT INTO "volume_attachments" VALUES('88104a0a-08d7-4912-94b3-8832efa02994','2026-12-29 02:48:07.910456','2026-12-29 02:48:08.031088','c89a1cc2261c4965bb9c2fa8007e27db','attached',NULL,NULL,'ef637017-ef52-439d-9fab-2f7a2682adff','fc6fec90-8eff-4bb8-bc59-198e91cbe6a2','/dev/vdb',NULL,0,0,'2026-12-29 02:48:08.031086',0,NULL,'{}','{}','{}',NULL,NULL);
INSERT INTO "volume_attachments" VALUES('1755e84f-3d6f-4550-8131-04f5621b2b1d','2026-12-29 02:48:09.393314','2026-12-29 02:48:09.494768','df6e41f09a6045d691346d0f6019e885','attached',NULL,NULL,'04e82a4f-ef3a-4667-9eec-1c748e16b228','256ad46c-fc52-4794-97d1-0895c6a0f169','/dev/vda',NULL,1,0,'2026-12-29 02:48:09.494768',0,NULL,'{}','{}','{}',NULL,NULL);
INSERT INTO "volume_attachments" VALUES('894b243a-6418-4526-83bc-b8018a531f4d','2026-12-29 02:48:09.466447','2026-12-29 02:48:09.494770','df6e41f09a6045d691346d0f6019e885','attached',NULL,NULL,'9707d3cb-f400-4959-b8f0-85d31a28de0e','256ad46c-fc52-4794-97d1-0895c6a0f169','/dev/vdb',NULL,0,0,'2026-12-29 02:48:09.494768',0,NULL,'{}','{}','{}',NULL,NULL);
INSERT INTO "volume_attachments" VALUES('d02e4a3d-1434-4f90-b2d6-b3d86a7e6a3a','2026-12-29 02:48:09.974161','2026-12-29 02:48:10.026838','df6e41f09a6045d691346d0f6019e885','attached',NULL,NULL,'5ab1f1f9-0ec2-4ef8-974e-a9ee5906cda5','2c41b5e7-d031-4c1c-8b79-27ae40613606','/dev/vdb',NULL,0,0,'2026-12-29 02:48:10.026836',0,NULL,'{}','{}','{}',NULL,NULL);
INSERT INTO "volume_attachments" VALUES('30f4da64-127f-4e8d-8db0-7bb6c799b475','2026-12-29 02:48:13.624901','2026-12-29 02:48:13.624901','df6e41f09a6045d691346d0f6019e885','reserved',NULL,NULL,'a38111d3-a5e6-4b10-99bf-4b8bf3827e06','b7b8acd2-b3bd-4a18-b468-3404f16f359a','/dev/vda',NULL,1,0,NULL,0,NULL,'{}','{}','{}',NULL,NULL);
INSERT INTO "volume_attachments" VALUES('11a2303d-4521-4443-8fd6-893b079e6f6a','2026-12-29 02:48:13.657509','2026-12-29 02:48:13.657512','df6e41f09a6045d691346d0f6019e885','attaching','volume.attach_to_guest.v1:266828fd-adc6-433c-8059-60525050b6db',NULL,'4e3376dc-1185-4178-9645-5e582383f2f5','436ec940-4740-4512-b229-a11838679c87','/dev/vdb',NULL,0,0,NULL,0,NULL,'{}','{}','{}',NULL,NULL);
INSERT INTO "volume_attachments" VALUES('5d43d258-ca9c-4adc-81f8-69e053383430','2026-12-29 02:48:14.073734','2026-12-29 02:48:14.073734','df6e41f09a6045d691346d0f6019e885','reserved',NULL,NULL,'1a352223-e5e8-4e76-b47f-cb7a3cd3bc55','b7b8acd2-b3bd-4a18-b468-3404f16f359a','/dev/vdb',NULL,0,0,NULL,0,NULL,'{}','{}','{}',NULL,NULL);
INSERT INTO "volume_attachments" VALUES('a62e5276-2fdc-4dbc-8c98-d3e41277741f','2026-12-29 02:48:14.309027','2026-12-29 02:48:14.309027','df6e41f09a6045d691346d0f6019e885','reserved',NULL,NULL,'a51ce2b6-ddf9-454e-b59b-30863e044f33','f9bed4ee-0816-4a88-b2d6-1917071c8beb','/dev/vda',NULL,1,0,NULL,0,NULL,'{}','{}','{}',NULL,NULL);
INSERT INTO "volume_attachments" VALUES('b27aeea9-03ea-4e18-93c8-10d9d3552cf0','2026-12-29 02:48:14.346760','2026-12-29 02:48:14.346763','df6e41f09a6045d691346d0f6019e885','attaching','volume.attach_to_guest.v1:a756ac6d-c24f-49d1-b66b-9ed88ba0ca4a',NULL,'c7caea65-f329-4e08-a5ba-13a2273c5401','b954b3a4-5278-4d4a-bd62-d0fa3a1967ee','/dev/vdb',NULL,0,0,NULL,0,NULL,'{}','{}','{}',NULL,NULL);
CREATE TABLE volume_backend_states (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	disabled BOOLEAN NOT NULL, 
	disabled_reason TEXT, 
	frozen BOOLEAN NOT NULL, 
	CONSTRAINT pk_volume_backend_states PRIMARY KEY (id)
);
INSERT INTO "volume_backend_states" VALUES('beta','2026-12-29 02:48:14.434615','2026-12-29 02:48:14.434616',1,NULL,0);
CREATE TABLE volume_default_types (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	type_id TEXT NOT NULL, 
	CONSTRAINT pk_volume_default_types PRIMARY KEY (id), 
	CONSTRAINT fk_volume_default_types_type_id FOREIGN KEY(type_id) REFERENCES volume_types (id), 
	CONSTRAINT uq_volume_default_types_project_id UNIQUE (project_id)
);
INSERT INTO "volume_default_types" VALUES('25b152ad-396e-4902-a1f3-4ad68e863338','2026-12-29 02:48:05.632869','2026-12-29 02:48:05.632869','c89a1cc2261c4965bb9c2fa8007e27db','67e01150-f3f4-4051-9929-a08d5eca9169');
CREATE TABLE volume_group_snapshots (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	group_id TEXT NOT NULL, 
	group_type_id TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	CONSTRAINT pk_volume_group_snapshots PRIMARY KEY (id), 
	CONSTRAINT fk_volume_group_snapshots_group_id FOREIGN KEY(group_id) REFERENCES volume_groups (id)
);
INSERT INTO "volume_group_snapshots" VALUES('c6a928b0-8a55-421f-bff3-816e7a6c33cd','2026-12-29 02:48:06.102316','2026-12-29 02:48:06.152359','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'f3d15086-99e3-43ae-a274-d6e7f4f211c3','0c79609c-9c49-44c7-93ed-a44670b64012',NULL,NULL);
CREATE TABLE volume_group_types (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT, 
	extra_specs JSON NOT NULL, 
	is_default BOOLEAN NOT NULL, 
	is_public BOOLEAN NOT NULL, 
	project_ids JSON NOT NULL, 
	CONSTRAINT pk_volume_group_types PRIMARY KEY (id), 
	CONSTRAINT uq_volume_group_types_name UNIQUE (name)
);
INSERT INTO "volume_group_types" VALUES('0c79609c-9c49-44c7-93ed-a44670b64012','2026-12-29 02:48:04.704594','2026-12-29 02:48:04.704594','default',NULL,'{}',1,1,'[]');
INSERT INTO "volume_group_types" VALUES('63f52c82-42b9-49cb-9f57-80a57c468f0e','2026-12-29 02:48:05.646142','2026-12-29 02:48:05.646142','shown',NULL,'{"a:b":"c"}',0,1,'[]');
INSERT INTO "volume_group_types" VALUES('e780d6c2-9159-4ee4-91da-25dd21a672f5','2026-12-29 02:48:05.651665','2026-12-29 02:48:05.651665','old',NULL,'{}',0,0,'[]');
CREATE TABLE volume_groups (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	user_id TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	group_type_id TEXT NOT NULL, 
	type_ids JSON NOT NULL, 
	zone TEXT, 
	group_snapshot_id TEXT, 
	source_group_id TEXT, 
	CONSTRAINT pk_volume_groups PRIMARY KEY (id), 
	CONSTRAINT fk_volume_groups_group_type_id FOREIGN KEY(group_type_id) REFERENCES volume_group_types (id)
);
INSERT INTO "volume_groups" VALUES('f3d15086-99e3-43ae-a274-d6e7f4f211c3','2026-12-29 02:48:05.710367','2026-12-29 02:48:05.710367','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880','old',NULL,'0c79609c-9c49-44c7-93ed-a44670b64012','["67e01150-f3f4-4051-9929-a08d5eca9169"]',NULL,NULL,NULL);
CREATE TABLE volume_qos_specs (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	consumer TEXT NOT NULL, 
	specs JSON NOT NULL, 
	type_ids JSON NOT NULL, 
	CONSTRAINT pk_volume_qos_specs PRIMARY KEY (id), 
	CONSTRAINT uq_volume_qos_specs_name UNIQUE (name)
);
INSERT INTO "volume_qos_specs" VALUES('edcab417-4332-48c8-bb0a-1ef6083c5eb4','2026-12-29 02:48:06.196285','2026-12-29 02:48:14.988910','old','back-end','{}','[]');
CREATE TABLE volume_replicas (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	volume_id TEXT NOT NULL, 
	pool TEXT NOT NULL, 
	copied_at DATETIME, 
	CONSTRAINT pk_volume_replicas PRIMARY KEY (id), 
	CONSTRAINT fk_volume_replicas_volume_id FOREIGN KEY(volume_id) REFERENCES volumes (id)
);
INSERT INTO "volume_replicas" VALUES('a54fae9e-b7c0-44d0-87de-bb3ac6266f1c','2026-12-29 02:48:13.328089','2026-12-29 02:48:13.411954','df6e41f09a6045d691346d0f6019e885','active',NULL,NULL,'fa53f73b-ec53-46de-843d-ec794beb9a56','beta#pool1','2026-12-29 02:48:13.386840');
CREATE TABLE volume_snapshots (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	volume_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	type_id TEXT NOT NULL, 
	pool TEXT, 
	name TEXT, 
	description TEXT, 
	metadata JSON NOT NULL, 
	size BIGINT NOT NULL, 
	bootable BOOLEAN NOT NULL, 
	image_metadata JSON NOT NULL, 
	progress TEXT NOT NULL, 
	group_snapshot_id TEXT, 
	managed_from TEXT, 
	CONSTRAINT pk_volume_snapshots PRIMARY KEY (id), 
	CONSTRAINT fk_volume_snapshots_group_snapshot_id FOREIGN KEY(group_snapshot_id) REFERENCES volume_group_snapshots (id), 
	CONSTRAINT fk_volume_snapshots_volume_id FOREIGN KEY(volume_id) REFERENCES volumes (id)
);
INSERT INTO "volume_snapshots" VALUES('98b442a8-1a40-466e-9465-79598cdc50a0','2026-12-29 02:48:05.797680','2026-12-29 02:48:05.848090','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'5dc5f9de-8f0e-43dc-a97b-af9ac7aaa9e0','88456e37765d4dd6a31f1fdecb0b5880','67e01150-f3f4-4051-9929-a08d5eca9169','alpha#pool1','old',NULL,'{"key":"old"}',1,0,'{}','100%',NULL,NULL);
INSERT INTO "volume_snapshots" VALUES('973360b3-c8f1-4404-9137-f283ae9ca061','2026-12-29 02:48:06.102317','2026-12-29 02:48:06.152358','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'4e1aeee6-98b1-4e4b-9bab-9d8769df24a2','88456e37765d4dd6a31f1fdecb0b5880','67e01150-f3f4-4051-9929-a08d5eca9169','beta#pool1',NULL,NULL,'{}',1,0,'{}','100%','c6a928b0-8a55-421f-bff3-816e7a6c33cd',NULL);
CREATE TABLE volume_transfers (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	volume_id TEXT NOT NULL, 
	name TEXT, 
	key_hash TEXT NOT NULL, 
	no_snapshots BOOLEAN NOT NULL, 
	CONSTRAINT pk_volume_transfers PRIMARY KEY (id), 
	CONSTRAINT fk_volume_transfers_volume_id FOREIGN KEY(volume_id) REFERENCES volumes (id)
);
INSERT INTO "volume_transfers" VALUES('c5b66485-fae4-4a2e-93e8-9c834a984e5d','2026-12-29 02:48:06.187256','2026-12-29 02:48:06.187256','c89a1cc2261c4965bb9c2fa8007e27db','9eb6ce7e-8949-4195-a1e5-8bceeec100f6','old','86259c64a8849f447e649cf8b39f2eb2b3f910021cefed111b4625d17f8a9a43',0);
CREATE TABLE volume_types (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT, 
	extra_specs JSON NOT NULL, 
	is_default BOOLEAN NOT NULL, 
	is_public BOOLEAN NOT NULL, 
	project_ids JSON NOT NULL, 
	CONSTRAINT pk_volume_types PRIMARY KEY (id), 
	CONSTRAINT uq_volume_types_name UNIQUE (name)
);
INSERT INTO "volume_types" VALUES('67e01150-f3f4-4051-9929-a08d5eca9169','2026-12-29 02:48:04.704593','2026-12-29 02:48:04.704593','__DEFAULT__',NULL,'{}',1,1,'[]');
INSERT INTO "volume_types" VALUES('338d0555-37a1-4994-bca5-12c75b0c2a24','2026-12-29 02:48:05.617708','2026-12-29 02:48:05.624721','old',NULL,'{"a:b":"old"}',0,0,'["c89a1cc2261c4965bb9c2fa8007e27db"]');
INSERT INTO "volume_types" VALUES('a2600efc-a45d-4e72-b4a4-93e333d7afed','2026-12-29 02:48:05.768658','2026-12-29 02:48:05.768658','type-43728d1f',NULL,'{"volume_backend_name":"none"}',0,1,'[]');
INSERT INTO "volume_types" VALUES('9b20100b-e911-42b4-be8a-3d317d76ae7f','2026-12-29 02:48:10.902591','2026-12-29 02:48:10.902591','type-18347ff1',NULL,'{"volume_backend_name":"beta"}',0,1,'[]');
INSERT INTO "volume_types" VALUES('bfdc27c4-a3da-40d0-b203-f08e8b2ba0f9','2026-12-29 02:48:10.907886','2026-12-29 02:48:10.907886','type-e149b97a',NULL,'{"replication_enabled":"True"}',0,1,'[]');
INSERT INTO "volume_types" VALUES('f3d48307-37eb-4856-a148-720a07a2faff','2026-12-29 02:48:12.114310','2026-12-29 02:48:12.114310','type-7ab85fa0',NULL,'{"volume_backend_name":"beta"}',0,1,'[]');
INSERT INTO "volume_types" VALUES('a2c584d7-ae0e-42a7-9196-93bc209bdb4f','2026-12-29 02:48:12.121321','2026-12-29 02:48:12.121321','type-8e9738f5',NULL,'{"replication_enabled":"True"}',0,1,'[]');
INSERT INTO "volume_types" VALUES('ec4f6e56-adfe-4dad-b09c-c7414af4aac4','2026-12-29 02:48:13.235669','2026-12-29 02:48:13.235669','type-89d4cad4',NULL,'{"volume_backend_name":"beta"}',0,1,'[]');
INSERT INTO "volume_types" VALUES('412bdb50-909e-4487-8c0e-74468e03dcc3','2026-12-29 02:48:13.246430','2026-12-29 02:48:13.246430','type-ddf23f93',NULL,'{"replication_enabled":"True"}',0,1,'[]');
CREATE TABLE volumes (
	id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	project_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	operation_id TEXT, 
	fault TEXT, 
	user_id TEXT NOT NULL, 
	name TEXT, 
	description TEXT, 
	metadata JSON NOT NULL, 
	size BIGINT NOT NULL, 
	type_id TEXT NOT NULL, 
	zone TEXT, 
	pool TEXT, 
	asked_zone TEXT, 
	same_host JSON NOT NULL, 
	different_host JSON NOT NULL, 
	failed_pools JSON NOT NULL, 
	group_id TEXT, 
	role TEXT, 
	bootable BOOLEAN NOT NULL, 
	read_only BOOLEAN, 
	multiattach BOOLEAN NOT NULL, 
	thick BOOLEAN NOT NULL, 
	replica_pool TEXT, 
	snapshot_id TEXT, 
	source_volid TEXT, 
	source_replica TEXT, 
	image_id TEXT, 
	image_route TEXT, 
	image_metadata JSON NOT NULL, 
	managed_from TEXT, 
	wanted_size BIGINT, 
	wanted_type_id TEXT, 
	upload_image_id TEXT, 
	other_pool TEXT, 
	other_replica_pool TEXT, 
	migration_status TEXT, 
	CONSTRAINT pk_volumes PRIMARY KEY (id), 
	CONSTRAINT fk_volumes_group_id FOREIGN KEY(group_id) REFERENCES volume_groups (id), 
	CONSTRAINT fk_volumes_type_id FOREIGN KEY(type_id) REFERENCES volume_types (id)
);
INSERT INTO "volumes" VALUES('5dc5f9de-8f0e-43dc-a97b-af9ac7aaa9e0','2026-12-29 02:48:05.662002','2026-12-29 02:48:05.698854','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880','old',NULL,'{"key":"old"}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('4e1aeee6-98b1-4e4b-9bab-9d8769df24a2','2026-12-29 02:48:05.714712','2026-12-29 02:48:05.731754','c89a1cc2261c4965bb9c2fa8007e27db','available',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]','f3d15086-99e3-43ae-a274-d6e7f4f211c3',NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('9eb6ce7e-8949-4195-a1e5-8bceeec100f6','2026-12-29 02:48:05.740658','2026-12-29 02:48:06.187255','c89a1cc2261c4965bb9c2fa8007e27db','awaiting-transfer',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('51da8866-3436-49b0-80c7-f87080356732','2026-12-29 02:48:05.772409','2026-12-29 02:48:05.772411','c89a1cc2261c4965bb9c2fa8007e27db','error',NULL,'No valid host was found. Ruled out: does not offer volume_backend_name=none (2).','88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'{}',1,'a2600efc-a45d-4e72-b4a4-93e333d7afed',NULL,NULL,NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('fd9e2796-fb21-42ed-b17e-900afc9733d0','2026-12-29 02:48:05.871073','2026-12-29 02:48:06.090123','c89a1cc2261c4965bb9c2fa8007e27db','in-use',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('ef637017-ef52-439d-9fab-2f7a2682adff','2026-12-29 02:48:07.790492','2026-12-29 02:48:08.031089','c89a1cc2261c4965bb9c2fa8007e27db','in-use',NULL,NULL,'88456e37765d4dd6a31f1fdecb0b5880',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('04e82a4f-ef3a-4667-9eec-1c748e16b228','2026-12-29 02:48:09.218858','2026-12-29 02:48:09.494769','df6e41f09a6045d691346d0f6019e885','in-use',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]',NULL,NULL,1,NULL,0,0,NULL,NULL,NULL,NULL,'fa51aa71-5ccd-4859-a35f-acff58168367','conversion','{"image_id":"fa51aa71-5ccd-4859-a35f-acff58168367","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('016176e0-4679-410e-a3e2-52ebacc80621','2026-12-29 02:48:09.264677','2026-12-29 02:48:09.325599','b4ccc05fb1ed5dcdbede4479c3500345','available',NULL,NULL,'b4ccc05fb1ed5dcdbede4479c3500345','image-fa51aa71-5ccd-4859-a35f-acff58168367','The cached image fa51aa71-5ccd-4859-a35f-acff58168367.','{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]',NULL,'cached image',0,NULL,0,0,NULL,NULL,'04e82a4f-ef3a-4667-9eec-1c748e16b228',NULL,'fa51aa71-5ccd-4859-a35f-acff58168367',NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('9707d3cb-f400-4959-b8f0-85d31a28de0e','2026-12-29 02:48:09.393317','2026-12-29 02:48:09.494771','df6e41f09a6045d691346d0f6019e885','in-use',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('5ab1f1f9-0ec2-4ef8-974e-a9ee5906cda5','2026-12-29 02:48:09.935472','2026-12-29 02:48:10.026839','df6e41f09a6045d691346d0f6019e885','in-use',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('d9680f09-d10f-4ea9-97fa-c1f505fc5ec9','2026-12-29 02:48:10.784020','2026-12-29 02:48:10.881211','df6e41f09a6045d691346d0f6019e885','available',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]',NULL,NULL,1,NULL,0,0,NULL,NULL,NULL,NULL,'206558de-6212-48ae-b21d-759880ed2fa0','conversion','{"image_id":"206558de-6212-48ae-b21d-759880ed2fa0","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('32fcd0a3-4488-4f93-a941-f65eb4459342','2026-12-29 02:48:10.812344','2026-12-29 02:48:10.859000','b4ccc05fb1ed5dcdbede4479c3500345','available',NULL,NULL,'b4ccc05fb1ed5dcdbede4479c3500345','image-206558de-6212-48ae-b21d-759880ed2fa0','The cached image 206558de-6212-48ae-b21d-759880ed2fa0.','{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]',NULL,'cached image',0,NULL,0,0,NULL,NULL,'d9680f09-d10f-4ea9-97fa-c1f505fc5ec9',NULL,'206558de-6212-48ae-b21d-759880ed2fa0',NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('afd485f0-8734-4707-9a80-8c43bec2ec79','2026-12-29 02:48:10.911855','2026-12-29 02:48:11.157281','df6e41f09a6045d691346d0f6019e885','available',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'9b20100b-e911-42b4-be8a-3d317d76ae7f','az2','beta#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,'success');
INSERT INTO "volumes" VALUES('a38111d3-a5e6-4b10-99bf-4b8bf3827e06','2026-12-29 02:48:11.212942','2026-12-29 02:48:13.624902','df6e41f09a6045d691346d0f6019e885','reserved',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,1,NULL,0,0,NULL,NULL,NULL,NULL,'a393c1ba-7de1-40a3-bdfa-5eeb392b92c5','conversion','{"image_id":"a393c1ba-7de1-40a3-bdfa-5eeb392b92c5","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('dda3d357-c55b-4cbd-9800-03ea0ef40b3a','2026-12-29 02:48:11.260767','2026-12-29 02:48:11.307424','b4ccc05fb1ed5dcdbede4479c3500345','available',NULL,NULL,'b4ccc05fb1ed5dcdbede4479c3500345','image-a393c1ba-7de1-40a3-bdfa-5eeb392b92c5','The cached image a393c1ba-7de1-40a3-bdfa-5eeb392b92c5.','{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,'cached image',0,NULL,0,0,NULL,NULL,'a38111d3-a5e6-4b10-99bf-4b8bf3827e06',NULL,'a393c1ba-7de1-40a3-bdfa-5eeb392b92c5',NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('4e3376dc-1185-4178-9645-5e582383f2f5','2026-12-29 02:48:11.601152','2026-12-29 02:48:13.657510','df6e41f09a6045d691346d0f6019e885','reserved',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('0d0ef36a-e907-4b44-badb-b10a41f084c5','2026-12-29 02:48:12.130703','2026-12-29 02:48:14.096799','df6e41f09a6045d691346d0f6019e885','retyping','volume.retype.v1:ae51480b-72b2-4acc-8da0-2b8f5d82c2cb',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'f3d48307-37eb-4856-a148-720a07a2faff','az2','beta#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,'success');
INSERT INTO "volumes" VALUES('a51ce2b6-ddf9-454e-b59b-30863e044f33','2026-12-29 02:48:12.308361','2026-12-29 02:48:14.309028','df6e41f09a6045d691346d0f6019e885','reserved',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]',NULL,NULL,1,NULL,0,0,NULL,NULL,NULL,NULL,'65de2cda-a0fa-4e07-813c-d155c50efa06','conversion','{"image_id":"65de2cda-a0fa-4e07-813c-d155c50efa06","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('a0b295ed-480c-4a4f-b366-e79f28621a56','2026-12-29 02:48:12.370759','2026-12-29 02:48:12.416863','b4ccc05fb1ed5dcdbede4479c3500345','available',NULL,NULL,'b4ccc05fb1ed5dcdbede4479c3500345','image-65de2cda-a0fa-4e07-813c-d155c50efa06','The cached image 65de2cda-a0fa-4e07-813c-d155c50efa06.','{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]',NULL,'cached image',0,NULL,0,0,NULL,NULL,'a51ce2b6-ddf9-454e-b59b-30863e044f33',NULL,'65de2cda-a0fa-4e07-813c-d155c50efa06',NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('c7caea65-f329-4e08-a5ba-13a2273c5401','2026-12-29 02:48:12.820897','2026-12-29 02:48:14.346761','df6e41f09a6045d691346d0f6019e885','reserved',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('fa53f73b-ec53-46de-843d-ec794beb9a56','2026-12-29 02:48:13.254013','2026-12-29 02:48:14.426330','df6e41f09a6045d691346d0f6019e885','retyping','volume.retype.v1:5e2f3b2d-228d-46e4-a128-4a6e7894ab24',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'412bdb50-909e-4487-8c0e-74468e03dcc3','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,'beta#pool1',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,'ec4f6e56-adfe-4dad-b09c-c7414af4aac4',NULL,'beta#pool1',NULL,'migrating');
INSERT INTO "volumes" VALUES('1a352223-e5e8-4e76-b47f-cb7a3cd3bc55','2026-12-29 02:48:13.624904','2026-12-29 02:48:14.073735','df6e41f09a6045d691346d0f6019e885','reserved',NULL,NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('be467148-5bb9-41ad-b0cf-9f0b4ea3aefc','2026-12-29 02:48:13.715673','2026-12-29 02:48:13.715673','df6e41f09a6045d691346d0f6019e885','creating','volume.create.v1:7f879e6e-a94a-42b9-a8b6-298f5669e954',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az2','beta#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,'342f60eb-fe5c-45f8-b590-f435309dc6ac',NULL,'{"image_id":"342f60eb-fe5c-45f8-b590-f435309dc6ac","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('96f56139-61f7-4195-b815-b6504309d8c8','2026-12-29 02:48:14.309030','2026-12-29 02:48:14.309030','df6e41f09a6045d691346d0f6019e885','creating','volume.create.v1:55d6c58a-8a72-4d68-b4da-def1f0d6a056',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "volumes" VALUES('a5f430c2-8b3b-4c94-b078-19150d3db854','2026-12-29 02:48:14.411696','2026-12-29 02:48:14.411696','df6e41f09a6045d691346d0f6019e885','creating','volume.create.v1:9ab4bb8f-8f08-4dfb-a975-ac0460dd3709',NULL,'fe0b688155f24351910edd7c728cf9ec',NULL,NULL,'{}',1,'67e01150-f3f4-4051-9929-a08d5eca9169','az1','alpha#pool1',NULL,'[]','[]','[]',NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,'6f5ade8d-5284-4c48-9a78-4d97294714d5',NULL,'{"image_id":"6f5ade8d-5284-4c48-9a78-4d97294714d5","checksum":"b6d81b360a5672d80c27430f39153e2c","container_format":"bare","disk_format":"raw","min_disk":"0","min_ram":"0","size":"1048576"}',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('volume.create.v1:3d6fa721-9b52-4b00-963e-0c0747220e88','{"namedArgs":{},"positionalArgs":["1a352223-e5e8-4e76-b47f-cb7a3cd3bc55","req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('server.create.v1:2f94362f-bd76-4486-b10c-adf1650d53aa','{"namedArgs":{},"positionalArgs":["b7b8acd2-b3bd-4a18-b468-3404f16f359a","req-d5fb5c7f-4aba-4951-84a1-b2e5aedb0f0f",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('server.resize.v1:45c380c4-fc99-4359-a9f6-08d89e4b15b5','{"namedArgs":{},"positionalArgs":["bb1bad02-262b-47a4-9d8b-8d5e0b446c76","req-5e175aa0-0b6c-4d8c-b050-14b50dab565c",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('volume.attach_to_guest.v1:266828fd-adc6-433c-8059-60525050b6db','{"namedArgs":{},"positionalArgs":["11a2303d-4521-4443-8fd6-893b079e6f6a","req-b829af6f-547e-43f9-9662-6f25dc4dbafb",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('image.delete.v1:044f0241-9d7f-455d-a0ee-8f12c034c53c','{"namedArgs":{},"positionalArgs":["84f7690f-923e-4f45-8492-ca0e9d21711a","req-da2dbb27-9a16-4e95-8f9d-34ee602a7f1d",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('share.server.create.v1:d50b52a6-508a-409d-8b1c-18c6b7582db8','{"namedArgs":{},"positionalArgs":["fd068e35-af34-4c61-ac86-e991ec90fb9b","req-ae794bdc-6f53-4d10-9055-072f9d910d1a",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('share.create.v1:c0c99154-0c9f-44a9-94df-e383d59d9a85','{"namedArgs":{},"positionalArgs":["0d2834ac-a65c-45b2-8b51-de144ae4c10e","req-ae794bdc-6f53-4d10-9055-072f9d910d1a",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('share.replica.promote.v1:27d534dc-27e4-4d50-af80-33872f6087a9','{"namedArgs":{},"positionalArgs":["8a77b0a0-1117-4646-bcb1-da37004f57fb","req-b5ed1784-1522-4978-8fed-d56d6a8c033e",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('volume.create.v1:7f879e6e-a94a-42b9-a8b6-298f5669e954','{"namedArgs":{},"positionalArgs":["be467148-5bb9-41ad-b0cf-9f0b4ea3aefc","req-44631001-5c1d-43ed-b2e7-3028f5795eba",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('volume.retype.v1:ae51480b-72b2-4acc-8da0-2b8f5d82c2cb','{"namedArgs":{},"positionalArgs":["0d0ef36a-e907-4b44-badb-b10a41f084c5","req-6faed0c0-04ca-4045-9375-be3fcdf23dda",null]}',1798512493000);
INSERT INTO "workflow_input" VALUES('volume.create.v1:55d6c58a-8a72-4d68-b4da-def1f0d6a056','{"namedArgs":{},"positionalArgs":["96f56139-61f7-4195-b815-b6504309d8c8","req-c3ffe0b9-d626-4a38-9413-1e12b291220b",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('server.create.v1:dc570b23-227f-4b0d-afca-a3aaa2411d83','{"namedArgs":{},"positionalArgs":["f9bed4ee-0816-4a88-b2d6-1917071c8beb","req-c3ffe0b9-d626-4a38-9413-1e12b291220b",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('server.resize.v1:b3551194-0d68-4bdf-b886-b42c0bcdedf9','{"namedArgs":{},"positionalArgs":["22b276dc-e1b0-4036-8059-fdcae15c38f2","req-f635065a-49b0-4198-87a8-3aab6381ce71",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('volume.attach_to_guest.v1:a756ac6d-c24f-49d1-b66b-9ed88ba0ca4a','{"namedArgs":{},"positionalArgs":["b27aeea9-03ea-4e18-93c8-10d9d3552cf0","req-2a74c39b-f846-4f67-b35e-bf69c68cb93d",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('image.delete.v1:607c9e00-9075-4419-9d70-6e04e9d6d33a','{"namedArgs":{},"positionalArgs":["b1d1f963-928b-49dd-8cc7-956d0c38e736","req-c8326342-4a05-40bb-affd-6188012724ee",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('share.server.create.v1:33aa38ab-7195-473c-98a3-d2af2ff01f0e','{"namedArgs":{},"positionalArgs":["6ce12fa6-3339-4786-b3b7-1bf8b05af38b","req-87f7b87d-bcc4-405d-805b-e6f2e8d36bd8",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('share.create.v1:31470204-5e0e-446c-9ace-82c56ed38623','{"namedArgs":{},"positionalArgs":["4b36380f-e32f-4a0b-ae7b-f7328e93a6a5","req-87f7b87d-bcc4-405d-805b-e6f2e8d36bd8",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('share.replica.promote.v1:9aa98d5c-bade-4a9c-9aa6-bbd7dc6dc5a3','{"namedArgs":{},"positionalArgs":["35790413-21d4-4b32-8f6f-4d57da427ed1","req-d15c5e5f-1233-4740-a22f-18f5366babc5",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('volume.create.v1:9ab4bb8f-8f08-4dfb-a975-ac0460dd3709','{"namedArgs":{},"positionalArgs":["a5f430c2-8b3b-4c94-b078-19150d3db854","req-1ad9dd8e-6b78-4a19-95a4-0262ac3ad03b",null]}',1798512494000);
INSERT INTO "workflow_input" VALUES('volume.retype.v1:5e2f3b2d-228d-46e4-a128-4a6e7894ab24','{"namedArgs":{},"positionalArgs":["fa53f73b-ec53-46de-843d-ec794beb9a56","req-ab6dafc5-c4bd-4c18-844e-f46f2ce0869a",null]}',1798512494000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('volume.create.v1:3d6fa721-9b52-4b00-963e-0c0747220e88','null',NULL,1798512493000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('volume.create.v1:3d6fa721-9b52-4b00-963e-0c0747220e88','SUCCESS','volume.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798512493000,'null',NULL,NULL,0,'skerry','350f7436-59e6-4d53-bc18-ab2f5d69321e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('server.create.v1:2f94362f-bd76-4486-b10c-adf1650d53aa','PENDING','server.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','4c860b2c-83b4-4f1e-b315-e6d6433b0b8f',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('server.resize.v1:45c380c4-fc99-4359-a9f6-08d89e4b15b5','PENDING','server.resize.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','dda6068d-4230-4abc-9daf-0df5685021af',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('volume.attach_to_guest.v1:266828fd-adc6-433c-8059-60525050b6db','PENDING','volume.attach_to_guest.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','43a7b74a-a030-44e4-8540-e092fc718d13',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('image.delete.v1:044f0241-9d7f-455d-a0ee-8f12c034c53c','PENDING','image.delete.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','771e9b69-ae8a-4350-b682-d3d700a12a80',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('share.server.create.v1:d50b52a6-508a-409d-8b1c-18c6b7582db8','PENDING','share.server.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','60dbb40f-bd5b-4fa5-9099-b6601633d269',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('share.create.v1:c0c99154-0c9f-44a9-94df-e383d59d9a85','PENDING','share.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','411d8a9a-45f4-4bd4-934e-410c01ca546a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('share.replica.promote.v1:27d534dc-27e4-4d50-af80-33872f6087a9','PENDING','share.replica.promote.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','d8270c2e-8a66-452c-9944-111cb12cb327',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('volume.create.v1:7f879e6e-a94a-42b9-a8b6-298f5669e954','PENDING','volume.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','394bd7d3-7639-4d3a-805e-31b46511225c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('volume.retype.v1:ae51480b-72b2-4acc-8da0-2b8f5d82c2cb','PENDING','volume.retype.v1',NULL,NULL,NULL,NULL,NULL,NULL,'skerry',1798512493000,1798512493000,'1',NULL,NULL,NULL,1,'node-skerry',NULL,NULL,NULL,1798512493000,NULL,0,NULL,NULL,'d49f2533-4e75-4ba1-a9c4-4fa99757b30c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','62923700-6919-45b0-89b0-7eac4b49464e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('volume.create.v1:55d6c58a-8a72-4d68-b4da-def1f0d6a056','ENQUEUED','volume.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','2ad706bc-b6cb-4253-8530-dab4471c3f63',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('server.create.v1:dc570b23-227f-4b0d-afca-a3aaa2411d83','ENQUEUED','server.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','7fccf554-61c5-4d21-ac46-d05c7f91f2ac',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('server.resize.v1:b3551194-0d68-4bdf-b886-b42c0bcdedf9','ENQUEUED','server.resize.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','0b350cea-d827-44f1-86a4-a167d7c65c0a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('volume.attach_to_guest.v1:a756ac6d-c24f-49d1-b66b-9ed88ba0ca4a','ENQUEUED','volume.attach_to_guest.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','3e7cb9d3-e670-4602-af98-e20f1ed3b979',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('image.delete.v1:607c9e00-9075-4419-9d70-6e04e9d6d33a','ENQUEUED','image.delete.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','b98bc7c5-a332-4992-aac2-4b6a651517ec',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('share.server.create.v1:33aa38ab-7195-473c-98a3-d2af2ff01f0e','ENQUEUED','share.server.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','b48231a0-b095-4ad8-8e86-12867095e9df',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('share.create.v1:31470204-5e0e-446c-9ace-82c56ed38623','ENQUEUED','share.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','b2540761-5a15-41b1-957e-77ee1a0bac54',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('share.replica.promote.v1:9aa98d5c-bade-4a9c-9aa6-bbd7dc6dc5a3','ENQUEUED','share.replica.promote.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','6f5a26d0-feb4-4054-8c89-a90ce3d5f337',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('volume.create.v1:9ab4bb8f-8f08-4dfb-a975-ac0460dd3709','ENQUEUED','volume.create.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','eff4bc3b-cfee-4360-b88f-1ad81b02434e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('volume.retype.v1:5e2f3b2d-228d-46e4-a128-4a6e7894ab24','ENQUEUED','volume.retype.v1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798512494000,1798512494000,NULL,NULL,NULL,NULL,0,'node-skerry',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skerry','dcdf8802-de32-4655-b5e9-fe22931d976f',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_decisions_created_at ON decisions (created_at);
CREATE INDEX ix_decisions_resource_id ON decisions (resource_id);
CREATE INDEX ix_events_created_at ON events (created_at);
CREATE INDEX ix_events_resource_id ON events (resource_id);
CREATE INDEX ix_export_locations_instance_id ON export_locations (instance_id);
CREATE INDEX ix_export_locations_path ON export_locations (path);
CREATE INDEX ix_guests_server_id ON guests (server_id);
CREATE INDEX ix_images_name ON images (name);
CREATE INDEX ix_images_operation_id ON images (operation_id);
CREATE INDEX ix_images_project_id ON images (project_id);
CREATE INDEX ix_messages_expires_at ON messages (expires_at);
CREATE INDEX ix_messages_project_id_created_at ON messages (project_id, created_at);
CREATE INDEX ix_networks_project_id ON networks (project_id);
CREATE INDEX ix_projects_domain_id ON projects (domain_id);
CREATE INDEX ix_projects_parent_id ON projects (parent_id);
CREATE INDEX ix_routers_project_id ON routers (project_id);
CREATE INDEX ix_security_groups_project_id ON security_groups (project_id);
CREATE INDEX ix_security_services_project_id ON security_services (project_id);
CREATE INDEX ix_server_actions_server_id ON server_actions (server_id);
CREATE INDEX ix_server_groups_project_id ON server_groups (project_id);
CREATE INDEX ix_server_migrations_server_id ON server_migrations (server_id);
CREATE INDEX ix_server_shutdowns_server_id ON server_shutdowns (server_id);
CREATE INDEX ix_servers_group_id ON servers (group_id);
CREATE INDEX ix_servers_operation_id ON servers (operation_id);
CREATE INDEX ix_servers_project_id_created_at_id ON servers (project_id, created_at, id);
CREATE INDEX ix_servers_status ON servers (status);
CREATE INDEX ix_share_networks_project_id ON share_networks (project_id);
CREATE INDEX ix_image_members_image_id ON image_members (image_id);
CREATE INDEX ix_ports_device_id ON ports (device_id);
CREATE INDEX ix_ports_device_owner ON ports (device_owner);
CREATE INDEX ix_ports_network_id ON ports (network_id);
CREATE INDEX ix_ports_project_id ON ports (project_id);
CREATE INDEX ix_security_group_rules_project_id ON security_group_rules (project_id);
CREATE INDEX ix_security_group_rules_remote_group_id ON security_group_rules (remote_group_id);
CREATE INDEX ix_security_group_rules_security_group_id ON security_group_rules (security_group_id);
CREATE INDEX ix_share_group_type_members_group_type_id ON share_group_type_members (group_type_id);
CREATE INDEX ix_share_group_type_members_share_type_id ON share_group_type_members (share_type_id);
CREATE INDEX ix_share_subnets_share_network_id ON share_subnets (share_network_id);
CREATE INDEX ix_subnets_network_id ON subnets (network_id);
CREATE INDEX ix_subnets_project_id ON subnets (project_id);
CREATE INDEX ix_users_domain_id ON users (domain_id);
CREATE INDEX ix_volume_default_types_type_id ON volume_default_types (type_id);
CREATE INDEX ix_volume_groups_group_type_id ON volume_groups (group_type_id);
CREATE INDEX ix_volume_groups_operation_id ON volume_groups (operation_id);
CREATE INDEX ix_volume_groups_project_id ON volume_groups (project_id);
CREATE INDEX ix_addresses_port_id ON addresses (port_id);
CREATE INDEX ix_addresses_subnet_id ON addresses (subnet_id);
CREATE INDEX ix_application_credentials_project_id ON application_credentials (project_id);
CREATE INDEX ix_application_credentials_user_id ON application_credentials (user_id);
CREATE INDEX ix_floating_ips_floating_network_id ON floating_ips (floating_network_id);
CREATE INDEX ix_floating_ips_port_id ON floating_ips (port_id);
CREATE INDEX ix_floating_ips_project_id ON floating_ips (project_id);
CREATE INDEX ix_floating_ips_router_id ON floating_ips (router_id);
CREATE INDEX ix_role_assignments_role_id ON role_assignments (role_id);
CREATE INDEX ix_role_assignments_target_id ON role_assignments (target_id);
CREATE INDEX ix_role_assignments_user_id ON role_assignments (user_id);
CREATE INDEX ix_share_servers_operation_id ON share_servers (operation_id);
CREATE INDEX ix_share_servers_project_id ON share_servers (project_id);
CREATE INDEX ix_share_servers_share_network_id ON share_servers (share_network_id);
CREATE INDEX ix_share_servers_subnet_id ON share_servers (subnet_id);
CREATE INDEX ix_volume_group_snapshots_group_id ON volume_group_snapshots (group_id);
CREATE INDEX ix_volume_group_snapshots_operation_id ON volume_group_snapshots (operation_id);
CREATE INDEX ix_volume_group_snapshots_project_id ON volume_group_snapshots (project_id);
CREATE INDEX ix_volumes_created_at_id ON volumes (created_at, id);
CREATE INDEX ix_volumes_group_id ON volumes (group_id);
CREATE INDEX ix_volumes_name_project_id_created_at_id ON volumes (name, project_id, created_at, id);
CREATE INDEX ix_volumes_operation_id ON volumes (operation_id);
CREATE INDEX ix_volumes_project_id_created_at_id ON volumes (project_id, created_at, id);
CREATE INDEX ix_volumes_role ON volumes (role);
CREATE INDEX ix_volumes_type_id ON volumes (type_id);
CREATE INDEX ix_share_groups_group_type_id ON share_groups (group_type_id);
CREATE INDEX ix_share_groups_operation_id ON share_groups (operation_id);
CREATE INDEX ix_share_groups_project_id ON share_groups (project_id);
CREATE INDEX ix_share_groups_share_network_id ON share_groups (share_network_id);
CREATE INDEX ix_share_groups_share_server_id ON share_groups (share_server_id);
CREATE INDEX ix_tokens_credential_id ON tokens (credential_id);
CREATE INDEX ix_tokens_expires_at ON tokens (expires_at);
CREATE INDEX ix_tokens_target_id ON tokens (target_id);
CREATE INDEX ix_tokens_user_id ON tokens (user_id);
CREATE INDEX ix_volume_attachments_operation_id ON volume_attachments (operation_id);
CREATE INDEX ix_volume_attachments_port ON volume_attachments (port);
CREATE INDEX ix_volume_attachments_project_id ON volume_attachments (project_id);
CREATE INDEX ix_volume_attachments_server_id ON volume_attachments (server_id);
CREATE INDEX ix_volume_attachments_volume_id ON volume_attachments (volume_id);
CREATE INDEX ix_volume_replicas_operation_id ON volume_replicas (operation_id);
CREATE INDEX ix_volume_replicas_volume_id ON volume_replicas (volume_id);
CREATE INDEX ix_volume_snapshots_group_snapshot_id ON volume_snapshots (group_snapshot_id);
CREATE INDEX ix_volume_snapshots_operation_id ON volume_snapshots (operation_id);
CREATE INDEX ix_volume_snapshots_project_id_created_at_id ON volume_snapshots (project_id, created_at, id);
CREATE INDEX ix_volume_snapshots_volume_id ON volume_snapshots (volume_id);
CREATE INDEX ix_volume_transfers_project_id ON volume_transfers (project_id);
CREATE INDEX ix_volume_transfers_volume_id ON volume_transfers (volume_id);
CREATE INDEX ix_share_group_snapshots_group_id ON share_group_snapshots (group_id);
CREATE INDEX ix_share_group_snapshots_operation_id ON share_group_snapshots (operation_id);
CREATE INDEX ix_share_group_snapshots_project_id ON share_group_snapshots (project_id);
CREATE INDEX ix_shares_created_at_id ON shares (created_at, id);
CREATE INDEX ix_shares_group_id ON shares (group_id);
CREATE INDEX ix_shares_is_frozen ON shares (is_frozen);
CREATE INDEX ix_shares_name_project_id_created_at_id ON shares (name, project_id, created_at, id);
CREATE INDEX ix_shares_operation_id ON shares (operation_id);
CREATE INDEX ix_shares_project_id_created_at_id ON shares (project_id, created_at, id);
CREATE INDEX ix_shares_share_network_id ON shares (share_network_id);
CREATE INDEX ix_shares_share_server_id ON shares (share_server_id);
CREATE INDEX ix_shares_snapshot_id ON shares (snapshot_id);
CREATE INDEX ix_shares_type_id ON shares (type_id);
CREATE INDEX ix_share_replicas_due_at ON share_replicas (due_at);
CREATE INDEX ix_share_replicas_operation_id ON share_replicas (operation_id);
CREATE INDEX ix_share_replicas_project_id ON share_replicas (project_id);
CREATE INDEX ix_share_replicas_share_id ON share_replicas (share_id);
CREATE INDEX ix_share_replicas_share_network_id ON share_replicas (share_network_id);
CREATE INDEX ix_share_replicas_share_server_id ON share_replicas (share_server_id);
CREATE INDEX ix_share_replicas_type_id ON share_replicas (type_id);
CREATE INDEX ix_share_snapshots_group_snapshot_id ON share_snapshots (group_snapshot_id);
CREATE INDEX ix_share_snapshots_operation_id ON share_snapshots (operation_id);
CREATE INDEX ix_share_snapshots_project_id_created_at_id ON share_snapshots (project_id, created_at, id);
CREATE INDEX ix_share_snapshots_share_id ON share_snapshots (share_id);
CREATE INDEX ix_access_rules_operation_id ON access_rules (operation_id);
CREATE INDEX ix_access_rules_project_id_access_to ON access_rules (project_id, access_to);
CREATE INDEX ix_access_rules_share_id ON access_rules (share_id);
CREATE INDEX ix_access_rules_snapshot_id ON access_rules (snapshot_id);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',295);
COMMIT;
