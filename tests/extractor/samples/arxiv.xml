<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">
<id>https://arxiv.org/api/query</id>
<entry><id>http://arxiv.org/abs/2001.00001v2</id><published>2020-01-02T00:00:00Z</published>
<title>Reef recovery
  after bleaching</title><summary> Corals return. Slowly. </summary>
<author><name>Zoë Brandvold</name><arxiv:affiliation>Reef Lab</arxiv:affiliation></author><author><name>Wei Lin</name></author>
<arxiv:doi>10.5555/reef.1</arxiv:doi></entry>
<entry><id>http://arxiv.org/abs/q-bio.PE/9901001v1</id><title>Kelp forests</title></entry>
</feed>
