<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"><ListRecords>
<record><header><identifier>oai:CiteSeerX.psu:10.1.1.1.1</identifier></header><metadata><oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/">
<dc:title>Reef recovery after bleaching</dc:title><dc:creator>Zoë Brandvold</dc:creator><dc:creator>Wei Lin</dc:creator>
<dc:description>Corals return. Slowly.</dc:description><dc:date>2021-04-19</dc:date><dc:date>2020</dc:date>
<dc:identifier>http://citeseerx.example/summary?doi=10.1.1.1.1</dc:identifier><dc:identifier>doi:10.5555/reef.1</dc:identifier>
<dc:source>http://reef.example/1.pdf</dc:source></oai_dc:dc></metadata></record>
<record><header status="deleted"><identifier>oai:CiteSeerX.psu:10.1.1.1.2</identifier></header></record>
<record><header><identifier>oai:arXiv.org:1901.00002</identifier></header><metadata><arXivRaw><id>1901.00002</id><title>Kelp forests</title>
<authors>A. Kr{\o}yer (1) and W. Lin (1 and 2) ((1) Kelp Centre, (2) Reef Lab)</authors></arXivRaw></metadata></record>
</ListRecords></OAI-PMH>
